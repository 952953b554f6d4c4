import pytest
from marked import assert_as_marked

RULE = "exposed-field"

IMPORTS = """
from django import forms
from django.contrib import admin
from django.contrib.auth import get_user_model
from rest_framework import generics, permissions, serializers, viewsets
from .models import Member, Town
"""
MODELS = """
from django.contrib.auth.models import AbstractUser
from django.db import models
class Member(AbstractUser):
    role = models.CharField()
class Town(models.Model):
    role = models.CharField()
"""
OPEN = "class View(viewsets.ModelViewSet):\n    serializer_class = RowSerializer\n"
READ_ONLY = OPEN.replace("ModelViewSet", "ReadOnlyModelViewSet")
FOR_ADMINS = OPEN + "    permission_classes = [permissions.IsAdminUser]\n"
FOR_SOME = OPEN + "    permission_classes = [CanManagePeople]\n"
NESTED = "class TeamSerializer(serializers.Serializer):\n    lead = RowSerializer()\n"
BY_HAND = "def view(request):\n    RowSerializer(request.user, data=request.data).save()\n"


def drf(model, meta, view):
    head = "class RowSerializer(serializers.ModelSerializer):\n    class Meta:\n"
    meta = f"model = {model}; {meta}"
    body = "".join(f"        {line}\n" for line in meta.split("; "))
    return {
        "app/__init__.py": "",
        "app/models.py": MODELS,
        "app/api.py": IMPORTS + head + body + view,
    }


@pytest.mark.parametrize(
    ("model", "meta", "view", "words", "fails"),
    [
        ("get_user_model()", "fields = '__all__'", OPEN, ("`password`", "`is_staff`"), True),
        ("Member", "fields = '__all__'", READ_ONLY, ("sends `password`.",), True),
        ("Member", "exclude = ['password']", OPEN, ("Serializer` lets", "`role`"), True),
        ("Member", "fields = ('id', 'password')", FOR_SOME, ("sends `password`",), True),
        ("Member", "fields = ('id', 'is_staff')", BY_HAND, ("set `is_staff`",), True),
        ("Member", "fields = ('id', 'is_staff')", FOR_SOME, ("administrators",), False),
        ("Member", "fields = ('id', 'password')", NESTED, ("sends `password`",), True),
        ("Member", "fields = '__all__'", "", ("No view",), False),
    ],
)
def test_a_serializer_exposes(project, model, meta, view, words, fails):
    (finding,) = project.found("security", RULE, drf(model, meta, view))
    assert all(one in finding.message for one in words), finding.message
    assert (finding.confidence >= 0.7) is fails


@pytest.mark.parametrize(
    ("model", "meta", "view"),
    [
        ("Town", "fields = '__all__'", OPEN),
        ("Member", "fields = '__all__'", FOR_ADMINS),
        ("Member", "fields = ('id', 'is_staff')", READ_ONLY),
        ("Member", "fields = ('id', 'is_staff'); read_only_fields = ('is_staff',)", OPEN),
        ("Member", "fields = ('id', 'is_staff'); read_only_fields = fields", OPEN),
        (
            "Member",
            "fields = ['password']; extra_kwargs = {'password': {'write_only': True}}",
            OPEN,
        ),
        ("Member", "fields = ['password']", BY_HAND),
        ("Member", "fields = ['password']", "@extend_schema(request=RowSerializer())\n" + BY_HAND),
    ],
)
def test_a_serializer_does_not(project, model, meta, view):
    assert project.found("security", RULE, drf(model, meta, view)) == []


def test_the_projects_default_permission_counts(project):
    default = "REST_FRAMEWORK = {'DEFAULT_PERMISSION_CLASSES': ['permissions.IsAdminUser']}"
    files = drf("Member", "fields = '__all__'", OPEN) | {"settings.py": default}
    assert project.found("security", RULE, files) == []


@pytest.mark.parametrize(
    "base",
    [
        "from djoser.serializers import UserCreateSerializer as Base",
        "class Base(serializers.ModelSerializer):\n"
        "    password = serializers.CharField(write_only=True)",
    ],
)
def test_a_base_class_may_hide_the_field(project, base):
    files = drf("Member", "fields = ['password']", OPEN)
    old = "class RowSerializer(serializers.ModelSerializer)"
    files["app/api.py"] = files["app/api.py"].replace(old, f"{base}\nclass RowSerializer(Base)")
    assert project.found("security", RULE, files) == []


FORMS = """
class ProfileForm(forms.ModelForm):
    class Meta:
        model = Member
        fields = "__all__"  # fails
class BackOfficeForm(forms.ModelForm):
    class Meta:
        model = Member
        fields = "__all__"
class SignUpForm(forms.ModelForm):
    class Meta:
        model = Member
        fields = ["username", "password"]
class MemberAdmin(admin.ModelAdmin):
    form = BackOfficeForm
@login_required
def profile(request):
    ProfileForm(request.POST, instance=request.user).save()
    SignUpForm(request.POST).save()
"""
FASTAPI = """
    from fastapi import APIRouter, Depends
    from pydantic import BaseModel, Field
    router = APIRouter()
    class UserBase(BaseModel):
        is_superuser: bool = False  # fails
    class UserCreate(UserBase):
        password: str
    class UserOut(BaseModel):
        hashed_password: str  # fails
    class UserCard(BaseModel):
        is_admin: bool
        hashed_password: str = Field(exclude=True)
    class Promotion(BaseModel):
        is_admin: bool
    class User(Base):
        hashed_password = Column(String)
    @router.post("/signup", response_model=UserOut)
    def sign_up(body: UserCreate): ...
    @router.put("/promote", dependencies=[Depends(current_superuser)])
    def promote(body: Promotion): ...
    @router.post("/me")
    def me(user: UserCard = Depends(current)) -> UserCard: ...
    @router.get("/all")
    def everyone(db):
        return db.query(User).limit(5).all()  # fails
    @router.get("/cards", response_model=list[UserCard])
    def cards(db):
        return db.query(User).all()
"""
NINJA = """
from ninja import ModelSchema, Router, Schema
from ninja.security import django_auth, django_auth_superuser
from .models import Member
router = Router()
class MemberOut(ModelSchema):
    class Meta:
        model = Member
        exclude = ["last_login"]  # fails
class MemberCard(ModelSchema):
    class Meta:
        model = Member
        fields = ["username", "is_staff"]
class SignUp(Schema):
    password: str
    is_staff: bool = False  # fails
class Promotion(Schema):
    is_staff: bool
@router.get("/members", response=list[MemberOut], auth=django_auth)
def members(request): ...
@router.post("/members", response={201: MemberCard})
def sign_up(request, body: SignUp): ...
@router.put("/promote", auth=django_auth_superuser)
def promote(request, body: Promotion): ...
"""
VALUES = """
def people(request):
    JsonResponse({"towns": list(Town.objects.values())})
    JsonResponse({"names": list(Member.objects.values("username"))})
    return JsonResponse({"all": list(Member.objects.filter(is_active=True).values())})  # fails
"""
PRISMA = """
    model User {
      id Int @id
      password String
    }
    model Post {
      id Int @id
      author User @relation(fields: [id], references: [id])
    }
    model Hook {
      id Int @id
      secret String
    }
"""
EXPRESS = """
    import { byId, card } from "./users";
    app.get("/a", async (req, res) => {
      const user = await prisma.user.findUnique({ where: { id: 1 } });
      res.status(200).json({ data: { ...user } }); // fails
      const { password, ...rest } = user;
      res.json(rest);
      res.json({ name: user.name });
      res.json({ ...user, password: undefined });
      res.json(publicPart(user));
      res.json(await prisma.user.findMany({ select: { id: true } }));
      res.json(await prisma.user.findMany({ omit: { password: true } }));
      res.json(await prisma.user.findMany(options));
      res.json(await prisma.user.createManyAndReturn({ data })); // fails
      res.json(await prisma.user.createMany({ data }));
      res.json(await prisma.post.findMany());
      res.json(await prisma.post.findMany({ include: { author: true } })); // fails
      res.json(await prisma.post.findMany({ include: { author: { select: { id: true } } } }));
      res.json(await prisma.hook.findMany()); // annotates
      res.json(await byId(1)); // fails
      res.json(await card(1));
    });
    app.get("/b", async (req, res) => {
      const user = await prisma.user.findFirst();
      delete user.password;
      res.json(user);
    });
"""
USERS = """
    export const byId = (id) => prisma.user.findUnique({ where: { id } });
    export const card = (id) => prisma.user.findUnique({ where: { id }, select: { id: true } });
"""
DRIZZLE = """
    export const keepers = pgTable("keepers", { id: serial(), passwordHash: text() });
    export async function GET() {
      const [keeper] = await db.select().from(keepers).where(eq(keepers.id, 1));
      Response.json(keeper); // fails
      Response.json(await db.delete(keepers).where(old).returning()); // fails
      Response.json(await db.insert(keepers).values(row).returning({ id: keepers.id }));
      Response.json(await db.query.keepers.findMany()); // fails
      Response.json(await db.query.keepers.findMany({ columns: { id: true } }));
      return Response.json(await db.select({ id: keepers.id }).from(keepers));
    }
"""
MONGOOSE = """
    const userSchema = new mongoose.Schema({ password: String });
    const memberSchema = new mongoose.Schema({ password: { type: String, select: false } });
    app.get("/", async (req, res) => {
      res.json(await User.findById(req.params.id).lean()); // fails
      res.json(await User.findById(req.params.id).select("-password"));
      res.json(await User.find({}, "name"));
      res.json(await User.findByIdAndUpdate(id, { name }, { new: true })); // fails
      res.json(await User.findByIdAndUpdate(id, { name }, { select: "name" }));
      res.json(await User.findByIdAndUpdate(id, { name }, options));
      res.json(await User.findByIdAndDelete(id)); // fails
      res.json(await Member.find());
    });
"""
SEQUELIZE = """
    const User = sequelize.define("user", { name: STRING, password: STRING }, { paranoid: true });
    class Keeper extends Model {}
    Keeper.init({ passwordHash: { type: DataTypes.STRING } }, { sequelize });
    const Guest = sequelize.define("guest", { password: DataTypes.VIRTUAL });
    const Member = sequelize.define("member", { password: { type: STRING, get() {} } });
    app.get("/", async (req, res) => {
      res.json(await User.findAll()); // fails
      res.json(await db.user.findAndCountAll({ limit: 5 })); // fails
      res.json(await User.findOne({ where: { id } })); // fails
      res.json(await User.create({ name, password })); // fails
      res.json(await models.Keeper.findByPk(id)); // fails
      res.json(await User.findByPk(id, { attributes: { exclude: ["password"] } }));
      res.json(await User.findOne({ attributes: ["name"] }));
      res.json(await User.findAll(options));
      res.json(await User.scope("card").findAll());
      res.json(await Guest.findAll());
      res.json(await Member.findAll());
    });
"""
NEST = """
    @Entity()
    export class User {
      @Column() passwordHash: string;
    }
    @Injectable()
    export class Users {
      all() { return this.userRepository.find(); }
      names() { return this.userRepository.find({ select: ["name"] }); }
    }
    @Controller()
    export class Routes {
      constructor(private users: Users) {}
      @Get() all() {
        return this.users.all(); // fails
      }
      @Get() names() { return this.users.names(); }
      @Get() some(options) { return this.userRepository.find(options); }
      @Post() add(password) {
        return this.userRepository.create({ passwordHash: hash(password) }); // fails
      }
    }
"""


@pytest.mark.parametrize(
    "files",
    [
        {"app/__init__.py": "", "app/models.py": MODELS, "app/views.py": IMPORTS + FORMS + VALUES},
        {"app/__init__.py": "", "app/models.py": MODELS, "app/api.py": NINJA},
        {"app.py": FASTAPI},
        {"schema.prisma": PRISMA, "app.js": EXPRESS, "users.js": USERS},
        *({"app.ts": one} for one in (DRIZZLE, MONGOOSE, SEQUELIZE, NEST)),
    ],
)
def test_what_is_sent_or_set(project, files):
    assert_as_marked(project, files, [RULE])


@pytest.mark.parametrize(
    "files",
    [
        {"app.js": MONGOOSE + "userSchema.methods.toJSON = withoutPassword;"},
        {"app.js": SEQUELIZE.replace("paranoid: true", "defaultScope: { attributes: ['name'] }")},
        {
            "schema.prisma": PRISMA,
            "db.js": "export default new PrismaClient({ omit: { user: { password: true } } });",
            "app.js": "app.get('/', async (req, res) => res.json(await prisma.user.findMany()));",
        },
    ],
)
def test_a_model_or_client_that_hides_the_column(project, files):
    assert project.found("security", RULE, files) == []


def test_the_cure_is_one_that_sequelize_heeds(project):
    cures = [one.remedy.first_step for one in project.found("security", RULE, {"a.js": SEQUELIZE})]
    assert ["`attributes" in one for one in cures] == [True, True, True, False, True]
    assert not any("select: false" in one for one in cures)
