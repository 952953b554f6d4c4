from library import files_of

HELPER = "import time\ndef rest(): time.sleep(1)\n"
PAGE = "async def page{}(request): rest()\n"


def stalls(report):
    return [one for one in report.findings if one.rule == "blocking-in-async"]


def compared(repo):
    report = repo.lobbi("check", "--base", "HEAD", "--phase", "performance", "--format", "json")
    return [(one["line"], one["new"]) for one in report.json["findings"]]


def test_the_callers_of_one_helper_are_the_evidence_of_one_finding(project):
    one = project.write({"app.py": HELPER + PAGE.format(1)}).scan("performance")
    many = project.write({"app.py": HELPER + "".join(map(PAGE.format, "123"))}).scan("performance")
    (finding,) = stalls(many)
    assert [e.line for e in finding.evidence if e.note.startswith("same cause")] == [4, 5]
    assert many.scores.overall == one.scores.overall


def test_the_relations_missing_from_one_query_are_one_finding(project):
    sample = """
        def page(request):
            for book in Book.objects.all()[:40]:
                print(book.author)
                print(list(book.tags.all()))
    """
    (finding,) = project.found("performance", "n-plus-one", files_of(sample))
    assert "Book.author" in finding.message
    assert "Book.tags" in finding.evidence[-1].note


def test_a_new_caller_is_new_only_with_a_serious_fault_of_its_own(repo):
    old = HELPER + PAGE.format(1)
    repo.commit({"app.py": old})
    repo.write({"app.py": old + "async def startup(): rest()\n"})
    assert compared(repo) == [(3, False)]
    repo.write({"app.py": old + PAGE.format(2)})
    assert compared(repo) == [(4, True)]


def test_a_coroutines_missing_relations_and_its_own_queries_are_two_causes(project):
    sample = """
        async def page(request):
            book = await Book.objects.aget(pk=1)
            print(book.author)
            print(book.editor)
            Tag.objects.count()
            Tag.objects.first()
    """
    found = project.found("performance", "blocking-in-async", files_of(sample))
    assert [len(one.evidence) for one in found] == [1, 1]
