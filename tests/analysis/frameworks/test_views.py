"""Django's generic views, forms, feeds and tables."""

from library import assert_found_as_marked, samples


@samples(
    default_names="""
        class Books(generic.ListView):
            model = Book
            paginate_by = 20
        --- templates/app/book_list.html
        {% for b in book_list %}{{ b.author }}{% endfor %} {#! #}
    """,
    the_default_template_of_a_computed_queryset="""
        class Books(generic.ListView):
            def get_queryset(self):
                return Book.objects.all()
        --- templates/app/book_list.html
        {% for b in object_list %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_mixin_that_joins="""
        class Joining:
            def get_queryset(self):
                return super().get_queryset().select_related("author")
        class Books(Joining, generic.ListView):
            model = Book
            context_object_name = "rows"
            template_name = "list.html"
        --- templates/list.html
        {% for b in rows %}{{ b.author }}
        {{ b.editor }}{% endfor %} {#! #}
    """,
    a_detail_view="""
        class Writer(generic.DetailView):
            queryset = Author.objects.prefetch_related("books__tags")
            def get_context_data(self, **kwargs):
                context = super().get_context_data(**kwargs)
                context["reviews"] = Review.objects.filter(book__author=self.object)
                return context
        --- templates/app/author_detail.html
        {{ author.country }}
        {% for b in author.books.all %}{{ b.author }}{{ b.tags.count }}{% endfor %}
        {% for r in reviews %}{{ r.book }}{% endfor %} {#! #}
    """,
    an_update_view="""
        class Edit(generic.UpdateView):
            model = Author
        --- templates/app/author_form.html
        {% for b in object.books.all %}{{ b.editor }}{% endfor %} {#! #}
    """,
    the_view_itself="""
        class Home(generic.TemplateView):
            template_name = "home.html"
            def latest(self):
                return Book.objects.all()
        --- templates/home.html
        {% for b in view.latest %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_plain_view="""
        from django.views import View
        class Home(View):
            template_name = "home.html"
            def get(self, request):
                return render(request, self.template_name, {"rows": Book.objects.all()})
        --- templates/home.html
        {% for b in rows %}{{ b.author }}{% endfor %} {#! #}
    """,
    set_up_in_the_urls="""
        urlpatterns = [path("", generic.ListView.as_view(model=Book, template_name="home.html"))]
        --- templates/home.html
        {% for b in object_list %}{{ b.author }}{% endfor %} {#! #}
    """,
    a_base_that_is_also_served="""
        class Books(generic.ListView):
            queryset = Book.objects.all()
            template_name = "home.html"
        class Joined(Books):
            queryset = Book.objects.select_related("author")
        --- templates/home.html
        {% for b in object_list %}{{ b.author }}{% endfor %} {#! #}
        --- urls.py
        from django.urls import path
        from app.views import Books, Joined
        urlpatterns = [path("a", Books.as_view()), path("b", Joined.as_view())]
    """,
)
def test_a_generic_view_hands_its_rows_to_its_template(project, sample):
    assert_found_as_marked(project, sample)


@samples(
    choices="""
        class Return(forms.Form):
            loan = forms.ModelChoiceField(queryset=Loan.objects.all())
            joined = forms.ModelMultipleChoiceField(Loan.objects.select_related("book"))
            hidden = forms.ModelChoiceField(Loan.objects.all(), widget=forms.HiddenInput)
        --- models.py
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            def __str__(self):
                return self.book.title  #! select_related("book")
    """,
    labelled_choices="""
        class BookField(forms.ModelChoiceField):
            def label_from_instance(self, obj):
                return obj.author.name  #!
        class Pick(forms.Form):
            book = BookField(Book.objects.all())
        class Narrowed(forms.Form):
            book = BookField(Book.objects.all())
            def __init__(self):
                self.fields["book"].queryset = Book.objects.select_related("author")
    """,
    a_feed="""
        from django.contrib.syndication.views import Feed
        class Latest(Feed):
            def items(self):
                return Book.objects.select_related("editor")[:20]
            def item_author_name(self, item):
                return item.editor, item.author.name  #! select_related("author")
    """,
    a_sitemap="""
        from django.contrib.sitemaps import Sitemap
        class Pages(Sitemap):
            def items(self):
                return Loan.objects.all()
        --- models.py
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            def get_absolute_url(self):
                return self.book.title  #!
    """,
    a_table="""
        import django_tables2 as tables
        class BookTable(tables.Table):
            country = tables.Column(accessor="author__country__name")  #! "author__country"
            stars = tables.Column(empty_values=())
            class Meta:
                model = Book
                fields = ("title", "author", "editor")  #! select_related("editor")
            def render_stars(self, record):
                return record.review_set.count()  #!
        class Books(tables.SingleTableView):
            queryset = Book.objects.select_related("author")
            table_class = BookTable
    """,
)
def test_other_classes_that_list_rows_are_loops(project, sample):
    assert_found_as_marked(project, sample)
