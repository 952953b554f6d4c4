"""What DRF's serializers read of each row that a view gives them."""

from library import assert_found_as_marked, samples


@samples(
    related_fields="""
        class Out(serializers.ModelSerializer):
            author = serializers.SlugRelatedField(slug_field="name", read_only=True)  #!
            editor = serializers.PrimaryKeyRelatedField(read_only=True)
            tags = serializers.PrimaryKeyRelatedField(many=True, read_only=True)  #!
            unused = serializers.IntegerField(source="review_set.count", write_only=True)
            class Meta:
                model = Book
                fields = ["author", "editor", "tags", "unused"]
        class Books(viewsets.ModelViewSet):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    lists="""
        from taggit.serializers import TaggitSerializer, TagListSerializerField
        class Sorted(TagListSerializerField):
            pretty_print = False
        class Out(TaggitSerializer, serializers.Serializer):
            tags = TagListSerializerField()  #! prefetch_related("tags")
            marks = Sorted(source="review_set")  #! prefetch_related("review_set")
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
        class Loaded(generics.ListAPIView):
            queryset = Book.objects.prefetch_related("tags", "review_set")
            serializer_class = Out
    """,
    a_slug_across_a_key="""
        class Out(serializers.Serializer):
            author = serializers.SlugRelatedField(slug_field="country__name", read_only=True)  #!
        class Books(generics.ListAPIView):
            queryset = Book.objects.select_related("author")
            serializer_class = Out
    """,
    method_fields="""
        class Out(serializers.Serializer):
            stars = serializers.SerializerMethodField()
            def get_stars(self, obj):
                return obj.review_set.count()  #!
        def books(request):
            return Out(Book.objects.all(), many=True).data
    """,
    one_row="""
        class Out(serializers.Serializer):
            writer = serializers.CharField(source="author.name")
        class One(generics.RetrieveAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    a_list_within_one_row="""
        class Out(serializers.Serializer):
            editor = serializers.StringRelatedField()  #!
            author = serializers.StringRelatedField()
        class Writer(serializers.Serializer):
            books = Out(many=True)
        class One(generics.RetrieveAPIView):
            queryset = Author.objects.all()
            serializer_class = Writer
    """,
    depth="""
        class Out(serializers.ModelSerializer):
            class Meta:
                model = Book
                fields = ["author"]  #! select_related("author__country")
                depth = 2
        class Books(generics.ListAPIView):
            queryset = Book.objects.select_related("author")
            serializer_class = Out
    """,
    a_source_among_the_extra_options="""
        class Out(serializers.ModelSerializer):
            class Meta:
                model = Book
                fields = ["labels"]  #! prefetch_related("tags")
                extra_kwargs = {"labels": {"source": "tags", "write_only": False}}
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    inherited_fields="""
        class Base(serializers.ModelSerializer):
            class Meta:
                model = Book
                fields = ("title",)
        class Out(Base):
            writer = serializers.ReadOnlyField(source="author.name")  #!
            key = serializers.IntegerField(source="editor_id")
            class Meta(Base.Meta):
                fields = Base.Meta.fields + ("writer", "key")
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    a_property_among_the_fields="""
        class Out(serializers.ModelSerializer):
            class Meta:
                model = Loan
                fields = ["title", "book"]
        class Loans(generics.ListAPIView):
            queryset = Loan.objects.all()
            serializer_class = Out
        --- models.py
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            @property
            def title(self):
                return self.book.title  #!
    """,
    a_serializer_within_a_method_field="""
        class Label(serializers.Serializer):
            name = serializers.CharField()
        class Out(serializers.Serializer):
            tags = serializers.SerializerMethodField()
            def get_tags(self, book):
                return Label(book.tags.all(), many=True).data  #! prefetch_related("tags")
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    a_write_for_each_nested_item="""
        class In(serializers.ModelSerializer):
            def create(self, validated_data):
                for one in validated_data.pop("reviews"):
                    Review.objects.create(**one)  #!
    """,
    a_filter_backend_that_joins="""
        class Joining:
            def filter_queryset(self, request, queryset, view):
                return queryset.select_related("author")
        class Out(serializers.Serializer):
            author = serializers.StringRelatedField()
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
            filter_backends = [Joining]
    """,
    to_representation="""
        class Out(serializers.Serializer):
            def to_representation(self, instance):
                return super().to_representation(instance) | {"by": instance.author.name}  #!
        class Books(generics.ListCreateAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
    """,
    eager_loading_by_the_serializer="""
        class Out(serializers.Serializer):
            writer = serializers.CharField(source="author.name")
            editor = serializers.CharField(source="editor.email")  #!
            @staticmethod
            def eager(queryset):
                return queryset.select_related("author")
        class Books(generics.ListAPIView):
            serializer_class = Out
            def get_queryset(self):
                return self.get_serializer_class().eager(Book.objects.all())
    """,
    an_extra_action="""
        from rest_framework.decorators import action
        class Out(serializers.Serializer):
            writer = serializers.CharField(source="author.name")  #!
        class Books(viewsets.GenericViewSet):
            serializer_class = Out
            @action(detail=False)
            def recent(self, request):
                page = self.paginate_queryset(Book.objects.all())
                return self.get_paginated_response(self.get_serializer(page, many=True).data)
    """,
    a_join_for_one_action="""
        class Out(serializers.Serializer):
            writer = serializers.CharField(source="author.name")  #!
        class Books(viewsets.ReadOnlyModelViewSet):
            serializer_class = Out
            def get_queryset(self):
                if self.action == "retrieve":
                    return Book.objects.select_related("author")
                return Book.objects.all()
    """,
    serializers_by_action="""
        class Brief(serializers.Serializer):
            editor = serializers.StringRelatedField()  #!
        class Full(serializers.Serializer):
            author = serializers.StringRelatedField()
        class Books(viewsets.ReadOnlyModelViewSet):
            queryset = Book.objects.all()
            by_action = {"list": Brief}
            def get_serializer_class(self):
                return self.by_action.get(self.action, Full)
    """,
    serializers_by_method="""
        class Out(serializers.Serializer):
            editor = serializers.StringRelatedField()  #!
        class In(serializers.Serializer):
            author = serializers.StringRelatedField()
        class Books(generics.ListCreateAPIView):
            queryset = Book.objects.all()
            def get_serializer_class(self):
                return In if self.request.method == "POST" else Out
    """,
    a_paginator_of_its_own="""
        from rest_framework.pagination import PageNumberPagination
        from rest_framework.views import APIView
        class Out(serializers.Serializer):
            editor = serializers.StringRelatedField()  #!
        class Books(APIView):
            def get(self, request):
                page = PageNumberPagination().paginate_queryset(Book.objects.all(), request)
                return Out(page, many=True).data
    """,
    a_list_serializer="""
        class Label(serializers.Serializer):
            name = serializers.CharField()
        class Out(serializers.Serializer):
            tags = serializers.ListSerializer(child=Label())  #!
        def books(request):
            return Out(Book.objects.all(), many=True).data
    """,
    a_list_serializer_that_prefetches="""
        class Many(serializers.ListSerializer):
            def to_representation(self, data):
                prefetch_related_objects(data, "author")
                return super().to_representation(data)
        class Out(serializers.Serializer):
            author = serializers.StringRelatedField()
            class Meta:
                list_serializer_class = Many
        def books(request):
            return Out(Book.objects.all(), many=True).data
    """,
    a_prefetch_of_the_page="""
        class Out(serializers.Serializer):
            author = serializers.StringRelatedField()
        class Books(generics.ListAPIView):
            queryset = Book.objects.all()
            serializer_class = Out
            def paginate_queryset(self, queryset):
                return super().paginate_queryset(queryset.select_related("author"))
    """,
)
def test_a_field_that_crosses_a_relation_costs_a_query_for_each_row(project, sample):
    assert_found_as_marked(project, sample)
