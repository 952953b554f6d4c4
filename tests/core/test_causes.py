from library import files_of

HELPER = "import time\ndef rest(): time.sleep(1)\n"
PAGE = "async def page{}(request): rest()\n"


def stalls(report):
    return [finding for finding in report.findings if finding.rule == "blocking-in-async"]


def compared(repo):
    report = repo.lobbi("check", "--base", "HEAD", "--phase", "performance", "--format", "json")
    return [(finding["line"], finding["new"]) for finding in report.json["findings"]]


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
    assert [len(finding.evidence) for finding in found] == [1, 1]


def test_each_loop_that_reaches_one_query_is_in_the_evidence(project):
    sample = """
        def title(key):
            return Book.objects.get(pk=key).title
        def first(request):
            return [title(tag.pk) for tag in Tag.objects.all()]
        def second(request):
            return [title(tag.pk) for tag in Tag.objects.all()]
    """
    (finding,) = project.found("performance", "n-plus-one", files_of(sample))
    assert {evidence.line - finding.line for evidence in finding.evidence} >= {2, 4}


def test_each_loop_of_a_script_is_a_cause_of_its_own(project):
    loop = "export async function {}(ids) {{\n  for (const id of ids) await load(id);\n}}\n"
    code = (
        """import { PrismaClient } from "@prisma/client";
const prisma = new PrismaClient();
function load(id) { return prisma.book.findUnique({ where: { id } }); }
"""
        + loop.format("first")
        + loop.format("second")
    )
    found = project.found("performance", "n-plus-one", {"src/books.ts": code})
    assert sorted(finding.evidence[0].line for finding in found) == [5, 8]
