def rules(count):
    lines = (f"    if a > {n} and b < {n}: return a * {n} + b\n" for n in range(count))
    return "def price(a, b):\n" + "".join(lines)


def test_reports_a_dense_file_and_names_its_worst_function(project):
    findings = project.findings("low-maintainability", {"a.py": rules(150), "b.py": rules(30)})
    assert [(one.path, one.line) for one in findings] == [("a.py", None)]
    assert findings[0].message == "The maintainability index is 0.0, under 10; start with price()."


def test_a_long_table_of_data_is_fine(project):
    source = "RATES = {\n" + "".join(f"    {n}: -{n},\n" for n in range(2000)) + "}\n"
    assert project.findings("low-maintainability", {"a.py": source, "empty.py": ""}) == []
