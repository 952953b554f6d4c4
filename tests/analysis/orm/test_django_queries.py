"""When Django's rows, managers and querysets go to the database."""

from library import assert_found_as_marked, samples


@samples(
    keys="""
        def f():
            for book in Book.objects.select_related("author"):
                print(book.author_id, book.author.name)
                print(book.author.country.name)  #! select_related("author__country")
                print(book.editor.email)  #! select_related("editor")
    """,
    a_bare_select_related_skips_nullable_keys="""
        def f():
            for book in Book.objects.select_related():
                print(book.author.country.name)
                print(book.editor)  #!
    """,
    cleared_loading="""
        def f():
            for book in Book.objects.select_related("author").select_related(None):
                print(book.author.name)  #!
            for book in Book.objects.prefetch_related("tags").prefetch_related(None):
                print(list(book.tags.all()))  #!
    """,
    a_result_that_is_thrown_away="""
        def f():
            books = Book.objects.all()
            books.select_related("author")
            return [book.author.name for book in books]  #!
    """,
    a_prefetch_into_an_attribute="""
        def f():
            for author in Author.objects.prefetch_related(Prefetch("books", to_attr="all_books")):
                print([book.title for book in author.all_books])
                print([book.title for book in author.books.all()])  #!
    """,
    a_prefetch_with_its_own_query="""
        def f():
            inner = Book.objects.select_related("editor")
            for author in Author.objects.prefetch_related(Prefetch("books", queryset=inner)):
                for book in author.books.all():
                    print(book.editor, book.author)
                    print(list(book.tags.all()))  #! prefetch_related("books__tags")
    """,
    what_a_prefetch_does_not_serve="""
        def f():
            for author in Author.objects.prefetch_related("books"):
                print(author.books.count(), author.books.exists(), len(author.books.all()))
                print(author.books.all()[0], list(author.books.all()[:3]))
                print(author.books.last())  #!
                print(author.books.aggregate(Count("id")))  #!
                print(list(author.books.values_list("title")))  #!
    """,
    an_iterator_passes_the_prefetch_by="""
        def f():
            for author in Author.objects.prefetch_related("books"):
                print(list(author.books.iterator()))  #!
    """,
    deferred_columns="""
        def f():
            for book in Book.objects.only("title"):
                print(book.pk, book.id, book.title)
                print(book.author_id)  #! leaves out Book.author_id
            for book in Book.objects.select_related("author").defer("author__name"):
                print(book.author.name)  #! Author.name
            for book in Book.objects.defer("text").only("text", "title").defer(None):
                print(book.text)
    """,
    the_users_groups="""
        from django.contrib.auth import get_user_model
        def f():
            for user in get_user_model().objects.all():
                print(user.book_set.count())  #!
                print([group.name for group in user.groups.all()])  #! prefetch_related("groups")
    """,
    raw_rows="""
        def f():
            for book in Book.objects.raw("SELECT * FROM app_book"):
                print(book.author.name)  #!
    """,
    a_child_table="""
        def f():
            for novel in Novel.objects.all():
                print(novel.title, novel.book_ptr)
                print(novel.author)  #!
            for book in Book.objects.all():
                print(book.novel)  #! select_related("novel")
        --- models.py
        class Novel(Book):
            genre = models.CharField(max_length=20)
    """,
    a_one_to_one_knows_its_way_back="""
        def f():
            for book in Book.objects.select_related("cover"):
                print(book.cover.book.title)
        --- models.py
        class Cover(models.Model):
            book = models.OneToOneField(Book, models.CASCADE)
    """,
    tags_of_a_library="""
        def f():
            for post in Post.objects.all():
                print(list(post.labels.all()))  #! prefetch_related("labels")
        --- models.py
        from taggit.managers import TaggableManager
        class Post(models.Model):
            labels = TaggableManager()
    """,
    attribute_getters="""
        from operator import attrgetter
        def f():
            print(sorted(Book.objects.all(), key=attrgetter("title")))
            return sorted(Book.objects.all(), key=attrgetter("author.name"))  #!
    """,
    model_to_dict="""
        from django.forms.models import model_to_dict
        def f():
            print([model_to_dict(book, fields=["title"]) for book in Book.objects.all()])
            return [model_to_dict(book) for book in Book.objects.all()]  #! prefetch_related("tags")
    """,
)
def test_a_relation_or_column_that_was_not_loaded_costs_a_query_for_each_row(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    reads="""
        def f(ids):
            for pk in ids:
                Book.objects.get(pk=pk)  #!
                get_object_or_404(Author, pk=pk)  #!
                if Review.objects.filter(book_id=pk):  #!
                    pass
    """,
    writes="""
        def f(names, book):
            for name in names:
                tag, _ = Tag.objects.get_or_create(name=name)  #!
                Book.objects.filter(title=name).update(text="")  #!
                Country(name=name).save()  #!
            for one in Book.objects.all():
                one.tags.add(1)  #!
                one.refresh_from_db()  #!
                one.delete()  #!
    """,
    awaited="""
        async def f():
            async for book in Book.objects.all():
                await Author.objects.aget(pk=book.author_id)  #!
                await book.asave()  #!
    """,
    a_query_read_anew_in_each_turn="""
        def f(names):
            books = Book.objects.all()
            for name in names:
                print(books.filter(title=name).first())  #!
                print([book.title for book in books])
    """,
    a_mapping_of_rows="""
        def f(ids):
            books = Book.objects.in_bulk(ids)
            return [books[pk].author.name for pk in ids]  #!
    """,
)
def test_an_explicit_query_or_write_in_a_loop_is_found(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    batches="""
        def f(ids):
            for start in range(0, len(ids), 500):
                print(list(Book.objects.filter(pk__in=ids[start : start + 500])))
            while batch := list(Book.objects.filter(text="")[:100]):
                Book.objects.bulk_update(batch, ["text"])
    """,
    pages="""
        def f():
            paginator = Paginator(Book.objects.select_related("author"), 100)
            for number in paginator.page_range:
                print([book.author.name for book in paginator.page(number)])
    """,
    retries="""
        def f(pk):
            for _ in range(3):
                print(Book.objects.get(pk=pk))
    """,
    a_handful="""
        def f():
            for name in ("a", "b"):
                Tag.objects.create(name=name)
            return [book.author for book in Book.objects.all()[:3]]
    """,
    one_row_outside_the_loop="""
        def f(pk, names):
            book = Book.objects.get(pk=pk)
            return [(name, book.author.name) for name in names]
    """,
    subqueries="""
        def f():
            queries = []
            for tag in Tag.objects.all():
                queries.append(Book.objects.filter(tags=tag).values("pk"))
            return queries
    """,
    a_key_that_is_assigned="""
        def f(author):
            for book in Book.objects.all():
                book.author = author
                print(book.author.name)
    """,
    paths_in_a_constant="""
        JOINS = ("author", "editor")
        def f():
            return [(book.author, book.editor) for book in Book.objects.select_related(*JOINS)]
    """,
    a_prefetch_below_a_join="""
        def f():
            for review in Review.objects.select_related("book").prefetch_related("book__tags"):
                print(list(review.book.tags.all()))
    """,
    prefetched_in_place="""
        def load(books):
            prefetch_related_objects(books, "author")
        def f():
            books = list(Book.objects.all())
            load(books)
            return [book.author for book in books]
    """,
    prefetched_on_a_page="""
        def f():
            page = Paginator(Book.objects.all(), 50).page(1)
            prefetch_related_objects(page.object_list, "author")
            for book in page:
                print(book.author)
                print(book.editor)  #!
    """,
    prefetched_on_what_the_rows_lead_to="""
        def f():
            reviews = list(Review.objects.select_related("book"))
            books = [review.book for review in reviews]
            prefetch_related_objects(books, "author")
            return [review.book.author for review in reviews]
    """,
)
def test_batches_and_loaded_rows_cost_nothing_more(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    a_queryset_as_manager="""
        def f():
            print([loan.book for loan in Loan.objects.open().with_book()])
            print([loan.book for loan in Loan.objects.open()])  #!
        --- models.py
        class Loans(models.QuerySet):
            def open(self):
                return self.filter(is_open=True)
            def with_book(self):
                return self.select_related("book")
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            objects = Loans.as_manager()
    """,
    a_manager_that_joins="""
        def f(book: Book):
            print([loan.tag for loan in Loan.objects.filter(pk__gt=1)])
            print([loan.tag for loan in book.loan_set.all()])
            print([loan.tag for loan in Loan.plain.all()])  #!
        --- models.py
        class Joining(models.Manager):
            def get_queryset(self):
                return super().get_queryset().select_related("tag")
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            tag = models.ForeignKey(Tag, models.CASCADE)
            objects = Joining()
            plain = models.Manager()
    """,
    a_manager_that_makes_its_queryset="""
        def f():
            print([loan.book for loan in Loan.objects.full()])
            print([loan.book for loan in Loan.objects.all()])  #!
        --- models.py
        class Loans(models.QuerySet):
            def full(self):
                return self.select_related("book")
        class LoanManager(models.Manager):
            def get_queryset(self):
                return Loans(self.model, using=self._db)
            def full(self):
                return self.get_queryset().full()
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            objects = LoanManager()
    """,
    paths_passed_to_a_function="""
        def books(*joins):
            return Book.objects.select_related(*joins)
        def f():
            print([book.author for book in books("author")])
            print([book.author for book in books("editor")])  #!
    """,
    a_class_named_by_a_string="""
        from django.utils.module_loading import import_string
        from oscar.core.loading import get_class
        Shelf = import_string("app.shelves.Shelf")
        Rack = get_class("app.shelves", "Shelf")
        def f():
            print([book.author for book in Shelf().books()])  #!
            print([book.editor for book in Rack().books()])  #!
        --- shelves.py
        from app.models import Book
        class Shelf:
            def books(self):
                return Book.objects.all()
    """,
)
def test_managers_and_querysets_are_followed(project, sample):
    assert_found_as_marked(project, sample)
