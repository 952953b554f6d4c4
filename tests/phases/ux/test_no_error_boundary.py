import json

import pytest
from interfaces import found

RULE = "no-error-boundary"
MAIN = 'import ReactDOM from "react-dom/client";\nReactDOM.createRoot(root).render(<App />);\n'
CLASS = "export default class Guard extends Component { static getDerivedStateFromError() {} }"


def package(*names, **more):
    return json.dumps({"dependencies": dict.fromkeys(("react", *names), "*"), **more})


@pytest.mark.parametrize(
    ("more", "fires"),
    [
        ("// TODO: an ErrorBoundary with componentDidCatch", True),
        (CLASS, True),
        ("export const ErrorBoundary = ({ children }) => children; <ErrorBoundary />", True),
        (
            "export const ErrorBoundary = (p) => <S.ErrorBoundary children={p.children} />",
            False,
        ),
        (f"{CLASS}\nconst A = () => <Guard />;", False),
        ('import { ErrorBoundary as B } from "react-error-boundary"; <B />', False),
        ("<Sentry.ErrorBoundary />", False),
        ('import ErrorBoundary from "./unseen/ErrorBoundary"; <ErrorBoundary />', False),
        ("export default Sentry.withErrorBoundary(App);", False),
        ("createRootRoute({ errorComponent: Failed });", False),
        ("<Route errorElement={<Failed />} />", False),
        ('import { Admin } from "react-admin"; <Admin />', False),
    ],
)
def test_forms_of_boundary(project, more, fires):
    files = {"package.json": package("react-error-boundary"), "main.jsx": MAIN, "more.jsx": more}
    assert len(found(project, RULE, files)) == fires


@pytest.mark.parametrize(
    ("framework", "root", "cure"),
    [
        ("next", "app/layout.tsx", {"app/global-error.tsx": ""}),
        ("next", "pages/_app.js", {"pages/_error.js": ""}),
        (
            "@remix-run/react",
            "app/root.tsx",
            {"app/root.tsx": "export function ErrorBoundary() {}"},
        ),
        ("expo-router", "app/_layout.tsx", {"app/a.tsx": 'export { ErrorBoundary } from "x";'}),
    ],
)
def test_frameworks(project, framework, root, cure):
    files = {"package.json": package(framework), root: "export default () => <main />;"}
    assert [one.path for one in found(project, RULE, files)] == [root]
    assert found(project, RULE, cure) == []


def test_each_application_of_a_workspace_is_judged(project):
    files = {"package.json": '{"workspaces": ["*"]}', "ui/src/index.jsx": CLASS}
    files["ui/package.json"] = package(name="ui")
    for folder in ("shop", "admin", "docs", "examples/basic"):
        files |= {f"{folder}/package.json": package(), f"{folder}/main.jsx": MAIN}
    files["shop/App.jsx"] = 'import Guard from "ui"; export default () => <Guard />;'
    (finding,) = found(project, RULE, files)
    assert (finding.path, finding.whole_project) == ("admin/main.jsx", True)


def test_a_data_router_lacks_only_an_error_element(project):
    routes = 'import { createBrowserRouter } from "react-router-dom";\ncreateBrowserRouter([]);'
    files = {"package.json": package(), "main.jsx": MAIN, "routes.jsx": routes}
    (one,) = found(project, RULE, files)
    assert (one.confidence, one.cure_place.path, one.cure_place.line) == (0.5, "routes.jsx", 2)
    assert "errorElement" in one.remedy.action
