import pytest
from fixing import assert_advised, assert_declined, fix
from library import IMPORTS, files_of

RULE = "n-plus-one"
VIEWS = {"path": "app/views.py", "head": IMPORTS}
READS = "    return [(one.author.name, list(one.tags.all())) for one in books]\n"
JOIN, PREFETCH = 'select_related("author")', 'prefetch_related("tags")'
QUERIES = {
    "Book.objects.all()": f"Book.objects.{JOIN}.{PREFETCH}",
    "Book._default_manager.filter(pk=key)[:50]": (
        f"Book._default_manager.filter(pk=key).{JOIN}.{PREFETCH}[:50]"
    ),
    'list(Book.objects.select_related("editor").order_by("pk"))': (
        f'list(Book.objects.select_related("editor", "author").order_by("pk").{PREFETCH})'
    ),
    "Book.objects.filter(editor__in=Tag.objects.all())": (
        f"Book.objects.filter(editor__in=Tag.objects.all()).{JOIN}.{PREFETCH}"
    ),
    "Paginator(Book.objects.all(), 20).page(key)": (
        f"Paginator(Book.objects.{JOIN}.{PREFETCH}, 20).page(key)"
    ),
}
ADVISED = {
    "arguments on lines of their own": """
          def f():
              books = Book.objects.prefetch_related(
                  Prefetch('review_set', Review.objects.order_by('pk')),  # in order
        +         'tags',
              )
              return [list(one.tags.all()) for one in books]
    """,
    "a related manager": """
          def f(key):
              author = Author.objects.get(pk=key)
        -     return [one.editor for one in author.books.order_by("pk")]
        +     return [one.editor for one in author.books.order_by("pk").select_related("editor")]
    """,
    "attributes and get_queryset": """
          class Names(serializers.ModelSerializer):
              author = serializers.StringRelatedField()

          class Books(generics.ListAPIView):
        -     queryset = Book.objects.all()
        +     queryset = Book.objects.select_related("author")
              serializer_class = Names

          @admin.register(Review)
          class Reviews(admin.ModelAdmin):
              list_display = ["title"]

              def get_queryset(self, request):
        -         return super().get_queryset(request)
        +         return super().get_queryset(request).select_related("book")

              def title(self, review):
                  return review.book.title
    """,
    "an admin keeps the joins that it made by itself": """
          @admin.register(Book)
          class Books(admin.ModelAdmin):
              list_display = ["author", "editor", "labels"]
        +     list_select_related = ["editor", "author"]

              def labels(self, book):
                  return list(book.tags.all())
        +
        +     def get_queryset(self, request):
        +         return super().get_queryset(request).prefetch_related("tags")
    """,
    "either of two queries": """
          def f(key):
        -     books = Book.objects.all() if key else Book.objects.all()
        +     books = Book.objects.select_related("author") if key else \
Book.objects.select_related("author")
              return [one.author for one in books]
    """,
    "the model of the class": """
          class Shelf:
              model = Book

              def names(self):
        -         return [one.author for one in self.model.objects.all()]
        +         return [one.author for one in self.model.objects.select_related("author")]
    """,
}
DECLINED = {
    'books = Book.objects.only("title", "author")': "only()",
    'books = Book.objects.defer("text")': "defer()",
    "books = Book.objects.iterator()": "iterator()",
    "books = Book.objects.select_for_update()": "select_for_update()",
    "books = Book.objects.all().union(key)": "union()",
    'books = Book.objects.all()\n    key.append(books.values("pk"))': "values()",
    "books = Book.objects.all()\n    key.append(Book.objects.none().union(books))": "union()",
    'books = Book.objects.all()\n    key.append(books.prefetch_related(Prefetch("tags")))': (
        "a way of its own"
    ),
    "books = Book.objects\n    books = books.all()": "manager itself",
    "books = Book.objects.all()\n    for book in books:\n        book.author.save()": "used again",
}


@pytest.fixture
def app(project):
    return project.write(files_of(""))


@pytest.mark.parametrize(("before", "after"), QUERIES.items())
def test_the_load_goes_where_the_query_is_built(app, before, after):
    sample = f"  def f(key):\n-     books = {before}\n+     books = {after}\n  {READS}"
    assert_advised(app, RULE, sample, **VIEWS)


@pytest.mark.parametrize("sample", ADVISED.values(), ids=ADVISED)
def test_forms_of_real_code(app, sample):
    assert_advised(app, RULE, sample, **VIEWS)


def test_what_a_template_reads_is_loaded_in_its_view(app):
    pages = {
        "author.html": "{% for one in author.books.all %}{{ one.editor.email }}{% endfor %}",
    }
    sample = """
          def page(request, key):
        -     author = get_object_or_404(Author, pk=key)
        +     author = get_object_or_404(Author.objects.prefetch_related("books__editor"), pk=key)
              return render(request, "app/author.html", {"author": author})
    """
    app.write({f"app/templates/app/{name}": text for name, text in pages.items()})
    assert_advised(app, RULE, sample, **VIEWS)


@pytest.mark.parametrize(("code", "reason"), DECLINED.items())
def test_it_declines_when_unsure(app, code, reason):
    assert_declined(app, RULE, f"def f(key):\n    {code}\n{READS}", reason, **VIEWS)


def test_a_query_that_a_mixin_builds_for_several_models_is_declined(app):
    code = """
        class Recent:
            def get_queryset(self):
                return super().get_queryset().order_by("-pk")

        class Books(Recent, generic.ListView):
            model = Book

        class Tags(Recent, generic.ListView):
            model = Tag
    """
    page = "{% for one in object_list %}{{ one.author.name }}{% endfor %}"
    app.write({"app/templates/app/book_list.html": page})
    assert_declined(app, RULE, code, "a query of Tag too", **VIEWS)


def test_a_helper_that_may_write_is_declined(app):
    code = """
        def reward(book):
            book.editor.wallet.save()

        def f():
            for book in Book.objects.all():
                reward(book)
    """
    assert_declined(app, RULE, code, "reward() may write", **VIEWS)


def test_a_query_that_an_untyped_caller_may_narrow_is_declined(app):
    code = """
        class Shelf:
            def books(self):
                return Book.objects.all()

            def names(self):
                return [one.author.name for one in self.books()]

        def titles(thing):
            return thing.books().order_by("pk").only("title")
    """
    assert_declined(app, RULE, code, "handed on", **VIEWS)


def test_an_explicit_query_has_no_rewrite(project):
    project.write(files_of("def f(keys):\n    return [Tag.objects.get(pk=one) for one in keys]"))
    assert fix(project, RULE).text == "Nothing was changed.\n"
