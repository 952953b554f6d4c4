"""The ways in which Django's models name each other."""

from library import assert_found_as_marked, samples


@samples(
    a_label_and_get_model="""
        from django.apps import apps
        def f():
            return [loan.book.author for loan in apps.get_model("desk.Loan").objects.all()]  #!
        --- desk/models.py
        from django.db import models
        class Loan(models.Model):
            book = models.ForeignKey(to="app.Book", on_delete=models.CASCADE)
    """,
    the_projects_own_user="""
        def f():
            for book in Book.objects.select_related("editor"):
                print(book.editor.country)  #! select_related("editor__country")
            return [list(one.groups.all()) for one in Member.objects.all()]  #!
        --- settings.py
        AUTH_USER_MODEL = "app.Member"
        --- models.py
        from django.contrib.auth.models import AbstractUser
        class Member(AbstractUser):
            country = models.ForeignKey(Country, models.PROTECT)
    """,
    reverse_names="""
        def f():
            for book in Book.objects.all():
                print(book.loans.count())  #! prefetch_related("loans")
                print(book.note_set.count())
        --- models.py
        class Loan(models.Model):
            book = models.ForeignKey(Book, models.CASCADE)
            class Meta:
                default_related_name = "loans"
        class Note(models.Model):
            book = models.ForeignKey(Book, models.CASCADE, related_name="+")
    """,
    a_proxy_and_a_field_class="""
        def f():
            return [one.book for one in Late.objects.all()]  #! select_related("book")
        --- models.py
        class Link(models.ForeignKey):
            pass
        class Loan(models.Model):
            book = Link(Book, models.CASCADE)
        class Late(Loan):
            class Meta:
                proxy = True
    """,
    a_generic_key="""
        def f():
            return [one.about for one in Note.objects.all()]  #! prefetch_related("about")
        --- models.py
        from django.contrib.contenttypes.fields import GenericForeignKey
        class Note(models.Model):
            about = GenericForeignKey()
    """,
)
def test_a_relation_is_resolved(project, sample):
    assert_found_as_marked(project, sample)
