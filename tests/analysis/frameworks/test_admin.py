"""The admin's change lists, actions and inlines."""

from library import assert_found_as_marked, samples


@samples(
    required_keys_are_joined="""
        @admin.register(Review)
        class Reviews(admin.ModelAdmin):
            list_display = ["book", "country"]
            def country(self, obj):
                return obj.book.author.country.name
    """,
    a_method_alone_joins_nothing="""
        class Books(admin.ModelAdmin):
            list_display = ["title", "writer", "labels"]
            @admin.display(ordering="author__name")
            def writer(self, obj):
                return obj.author.name  #! select_related("author")
            def labels(self, obj):
                return ", ".join(tag.name for tag in obj.tags.all())  #! prefetch_related("tags")
        admin.site.register(Book, Books)
    """,
    a_queryset_that_loads="""
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            list_display = ["labels", "editor"]
            list_select_related = ["editor"]
            def get_queryset(self, request):
                return super().get_queryset(request).prefetch_related("tags")
            def labels(self, obj):
                return obj.tags.count()
    """,
    a_lookup="""
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            list_display = ["title", "author__name"]  #!
    """,
    a_key_column="""
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            list_display = ["title", "author_id"]
    """,
    computed_columns="""
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            list_display = ["editor"]
            def get_list_display(self, request):
                return ["title"]
    """,
    actions="""
        @admin.action(description="Clear")
        def clear(modeladmin, request, queryset):
            for book in queryset:
                book.save()  #!
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            actions = [clear, "mail"]
            def mail(self, request, queryset):
                for one in queryset:
                    print(one.editor.email)  #!
    """,
    inlines="""
        class BookRows(admin.TabularInline):
            model = Book
            readonly_fields = ["stars", "writer"]
            def stars(self, obj):
                return obj.review_set.count()  #!
            def writer(self, obj):
                return obj.author.name  #!
        @admin.register(Author)
        class Authors(admin.ModelAdmin):
            inlines = [BookRows]
    """,
)
def test_the_admin_runs_its_columns_for_each_row(project, sample):
    assert_found_as_marked(project, sample)
