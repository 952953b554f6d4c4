"""Projects with old faults, and edits that respell those faults or bring new ones.

An edit is a list of replacements, made in the text of every file and in every path.
"""
# ruff: noqa: E501

DJANGO = {
    "requirements.txt": "django\nrequests\n",
    "shop/__init__.py": "",
    "shop/models.py": """
from django.db import models

class Customer(models.Model):
    name = models.CharField(max_length=50)

class Product(models.Model):
    name = models.CharField(max_length=50)

class Order(models.Model):
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE)
    product = models.ForeignKey(Product, on_delete=models.CASCADE)
""",
    "shop/urls.py": """
from django.urls import path
from shop import views, tools

urlpatterns = [
    path("a/", views.order_list), path("b/", views.order_page), path("c/", views.buyers),
    path("d/", tools.search), path("e/", tools.rates), path("f/", tools.ping),
]
""",
    "shop/views.py": """
from django.http import JsonResponse
from django.shortcuts import render
from shop.models import Customer, Order, Product

def order_list(request):
    names = []
    for order in Order.objects.all():
        names.append(order.customer.name)
    return JsonResponse({"names": names})

def order_page(request):
    return render(request, "shop/orders.html", {"orders": Order.objects.order_by("id")})

def buyers(request):
    found = []
    for row in Order.objects.filter(id__gt=0):
        found.append(Customer.objects.get(pk=row.customer_id).name)
    return JsonResponse({"found": found})
""",
    "shop/templates/shop/orders.html": """
{% for order in orders %}<img src="a.png">{{ order.product.name }}{% endfor %}
""",
    "shop/tools.py": """
import hashlib
import os
import subprocess
import time

import requests
from django.db import connection
from django.http import JsonResponse

def store_password(user, password):
    user.password_hash = hashlib.md5(password.encode()).hexdigest()

def archive(folder, target):
    subprocess.call("tar cf backup.tar " + folder, shell=True)

def lookup(name):
    cursor = connection.cursor()
    cursor.execute("SELECT id FROM people WHERE name = '%s'" % name)
    return cursor.fetchall()

def search(request):
    return JsonResponse({"rows": lookup(request.GET["who"])})

def ping(request):
    host = request.GET["host"]
    os.system("ping -c 1 " + host)
    return JsonResponse({})

async def rates(request):
    reply = requests.get("https://example.com/rates", timeout=5)
    return JsonResponse(reply.json())
""",
}

EXPRESS = {
    "package.json": '{"dependencies": {"express": "4", "pg": "8", "@prisma/client": "5"}}',
    "prisma/schema.prisma": """
model Author {
  id Int @id
}
model Post {
  id Int @id
  authorId Int
}
""",
    "src/app.js": """
import express from "express";
import fs from "fs";
import { exec, execSync } from "child_process";
import { Pool } from "pg";
import { PrismaClient } from "@prisma/client";

const app = express(), pool = new Pool(), prisma = new PrismaClient();

async function findPeople(name) {
  return pool.query("SELECT id FROM people WHERE name = '" + name + "'");
}

app.get("/people", async (req, res) => {
  res.json(await findPeople(req.query.who));
});

app.get("/ping", (req, res) => {
  const host = req.query.host;
  exec("ping -c 1 " + host);
  res.end();
});

function sendUptime(req, res) {
  res.json({ up: execSync("uptime") });
}
app.get("/uptime", sendUptime);

async function listPosts(req, res) {
  const posts = await prisma.post.findMany({ take: 500 });
  for (const post of posts) {
    post.by = await prisma.author.findUnique({ where: { id: post.authorId } });
  }
  res.json(posts);
}
app.get("/posts", listPosts);
""",
    "src/Card.jsx": "export const UserCard = ({ user }) => <img src={user.photo} />;\n",
}

_PERCENT = """"SELECT id FROM people WHERE name = '%s'" % name"""
_PING = '    os.system("ping -c 1 " + host)\n'
_TAR = '    subprocess.call("tar cf backup.tar " + folder, shell=True)\n'
_RATES = 'requests.get("https://example.com/rates", timeout=5)'
_JOINED = '''"SELECT id FROM people WHERE name = '" + name + "'"'''
_EXEC = '  exec("ping -c 1 " + host);\n'

SAME_IN_PYTHON = {
    "model renamed": [("Order", "Purchase")],
    "model renamed with its views and files": [("Order", "Purchase"), ("order_l", "purchase_l"), ("order_p", "purchase_p"), ("orders", "purchases")],
    "related model renamed": [("Customer", "Client"), ("customer", "client")],
    "foreign keys renamed": [("customer", "buyer"), ("product", "item")],
    "name imported": [("import hashlib", "from hashlib import md5"), ("hashlib.md5", "md5")],
    "module aliased": [("import subprocess", "import subprocess as sp"), ("subprocess.call", "sp.call")],
    "argument added": [("shell=True", "shell=True, cwd=target"), ("timeout=5", "timeout=5, headers={}")],
    "f-string": [(_PERCENT, '''f"SELECT id FROM people WHERE name = '{name}'"''')],
    "format": [(_PERCENT, '''"SELECT id FROM people WHERE name = '{}'".format(name)''')],
    "text in a variable": [(f"cursor.execute({_PERCENT})", f"sql = {_PERCENT}\n    cursor.execute(sql)")],
    "column added": [("SELECT id", "SELECT id, email")],
    "table renamed": [("people", "persons")],
    "filter and first": [("get(pk=row.customer_id)", "filter(pk=row.customer_id).first()")],
    "comprehension": [("    for order in Order.objects.all():\n        names.append(order.customer.name)", "    names = [one.customer.name for one in Order.objects.all()]")],
    "another function of the library": [("subprocess.call", "subprocess.run"), (_PING, '    subprocess.run(f"ping -c 1 {host}", shell=True)\n')],
    "source read another way": [('GET["host"]', 'GET.get("host", "")'), ('GET["who"]', 'GET.get("who")')],
    "parameter renamed": [('"who"', '"person"'), ("host", "address")],
    "functions renamed": [("buyers", "patrons"), ("lookup", "find"), ("rates", "prices"), ("archive", "pack"), ("order_page", "overview")],
    "function renamed and edited": [("store_password(user, password):", "store_new_password(user, secret):\n    user.changed = True"), ("password.encode()", "secret.encode('utf-8')")],
    "sink extracted": [(_PING, "    reach(host)\n"), ("async def rates", 'def reach(address):\n    os.system(f"ping -c 1 {address}")\n\nasync def rates')],
    "call extracted": [(_TAR, '    run_tar(folder)\n\ndef run_tar(source):\n    subprocess.call("tar cf backup.tar " + source, shell=True)\n')],
    "wait extracted": [(_RATES, "fetch()"), ("async def rates", f"def fetch():\n    return {_RATES}\n\nasync def rates")],
    "loop extracted": [("def order_list(request):\n", "def order_list(request):\n    return listed()\n\ndef listed():\n")],
    "made async": [("def archive", "async def archive"), ("def store_password", "async def store_password"), ("    subprocess.call(", "    await to_thread(lambda: subprocess.call("), ("shell=True)", "shell=True))")],
    "file renamed": [("tools", "helpers"), ("views", "pages")],
    "package moved": [("shop/", "src/shop/"), ('"src/shop/orders', '"shop/orders'), ("templates/src/", "templates/")],
    "package renamed": [("shop", "store")],
    "source taken away": [('request.GET["host"]', 'os.environ["HOST"]')],
}  # fmt: skip

NEW_IN_PYTHON = {
    "second copy": [(_TAR, _TAR + _TAR)],
    "respelt copy": [(_PING, _PING + '    os.system(f"ping -c 1 {host}")\n')],
    "copy of a view": [("def buyers", "def order_names(request):\n    return JsonResponse([o.customer.name for o in Order.objects.all()])\n\ndef buyers"), ("urlpatterns = [", 'urlpatterns = [path("g/", views.order_names),')],
    "another relation": [("order.customer.name", "order.product.name")],
    "relation mended, another read": [("Order.objects.all()", 'Order.objects.select_related("customer")'), ("order.customer.name", "order.customer.name + order.product.name")],
    "relation mended, and read in a new view": [("Order.objects.all()", 'Order.objects.select_related("customer")'), ("def buyers", "def export(request):\n    return JsonResponse([o.customer.name for o in Order.objects.all()])\n\ndef buyers"), ("urlpatterns = [", 'urlpatterns = [path("g/", views.export),')],
    "another model": [("Customer.objects.get(pk=row.customer_id)", "Product.objects.get(pk=row.product_id)")],
    "another wait": [(_RATES, "time.sleep(5)")],
    "wait mended, another added": [(_RATES, 'await client.get("https://example.com/rates")\n    requests.post("https://example.com/log", timeout=5)')],
    "command mended, another added": [(_PING, '    subprocess.run(["ping", "-c", "1", host])\n    os.system("nslookup " + host)\n')],
    "SQL in place of a command": [(_PING, '    connection.cursor().execute("DELETE FROM hosts WHERE name = " + host)\n')],
    "mended here, made there": [(_TAR, '    subprocess.call(["tar", "cf", "backup.tar", folder])\n\ndef wipe(path):\n    subprocess.call("rm -r " + path, shell=True)\n')],
    "new caller with request data": [("def ping", 'def export(request):\n    return JsonResponse({"rows": lookup(request.GET["team"])})\n\ndef ping')],
    "second value in a command": [('" + host)', '" + host + request.GET["flags"])')],
    "one value mended, another let in": [('"ping -c 1 " + host', '"ping -c " + request.GET["count"] + shlex.quote(host)'), ("import os", "import os, shlex")],
    "request reaches an old call": [("def ping", 'def backup(request):\n    archive(request.GET["folder"], "")\n\ndef ping')],
}  # fmt: skip

SAME_IN_JS = {
    "template literal": [(_JOINED, "`SELECT id FROM people WHERE name = '${name}'`")],
    "argument added": [('" + host)', '" + host, { timeout: 500 })'), ('"uptime")', '"uptime", { encoding: "utf8" })')],
    "namespace imported": [("{ exec, execSync }", "* as cp"), ("exec(", "cp.exec("), ("execSync(", "cp.execSync(")],
    "destructured": [("const host = req.query.host", "const { host } = req.query")],
    "TypeScript": [("app.js", "app.ts"), (".jsx", ".tsx"), ("(name)", "(name: string)"), ("(req, res)", "(req: Request, res: Response)"), ("req.query.host", "req.query.host as string")],
    "model renamed": [("Author", "Writer"), ("author", "writer")],
    "findFirst": [("findUnique", "findFirst")],
    "made async": [("function sendUptime", "async function sendUptime"), ('"/ping", (', '"/ping", async (')],
    "arrow function": [("async function findPeople(name) {", "const findPeople = async (name) => {")],
    "functions renamed": [("findPeople", "search"), ("sendUptime", "health"), ("listPosts", "feed"), ("UserCard", "Avatar")],
    "handler named": [('app.get("/ping", (req, res) => {', 'app.get("/ping", ping);\nfunction ping(req, res) {'), ("res.end();\n});", "res.end();\n}")],
    "sink extracted": [(_EXEC, "  reach(host);\n"), ("function sendUptime", "function reach(address) {\n  exec(`ping -c 1 ${address}`);\n}\nfunction sendUptime")],
    "component renamed and edited": [("UserCard", "MemberCard"), ("user", "member"), ("<img ", '<img className="round" ')],
    "reformatted": [('"', "'"), ("= '' + name + '''", """= \\'' + name + '\\''"""), ("{'dependencies': {'express': '4', 'pg': '8', '@prisma/client': '5'}}", EXPRESS["package.json"]), (";\n", "\n")],
    "folder moved": [("src/", "server/lib/")],
}  # fmt: skip

NEW_IN_JS = {
    "second copy": [(_EXEC, _EXEC + _EXEC)],
    "second image": [("<img src={user.photo} />", "<><img src={user.photo} /><img src={user.flag} /></>")],
    "another model": [("prisma.author.findUnique", "prisma.post.findUnique")],
    "command mended, another added": [(_EXEC, '  execFile("ping", ["-c", "1", host]);\n  exec("nslookup " + host);\n')],
    "mended in one route, made in another": [(_EXEC, '  execFile("ping", [host]);\n'), ("function sendUptime", 'app.get("/zip", (req, res) => exec("zip -r out " + req.query.folder));\nfunction sendUptime')],
    "new caller with request data": [("function sendUptime", 'app.post("/team", async (req, res) => res.json(await findPeople(req.body.team)));\nfunction sendUptime')],
}  # fmt: skip


def edited(files, replacements):
    for old, new in replacements:
        changed = {path.replace(old, new): text.replace(old, new) for path, text in files.items()}
        assert changed != files, old
        files = changed
    return files
