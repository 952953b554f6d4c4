"""What is known of the libraries through which components get their data."""

import re

from lobbi_hooks.core.regex import regex

READS = regex(
    r"""\$?fetch | (node-fetch|cross-fetch|isomorphic-(un)?fetch|unfetch|ofetch):(\$?o?fetch)?
    | (axios:?|redaxios:|ky:|superagent:)(\.?(create|extend)\(\))?(\.?(get|request))?(\(\)\.\w+)?
    | (\$\.|jquery:)(get|getJSON|ajax)
    | @supabase/[\w-]+:\w+\(\)\.from\(\)\.select(\(\)\.\w+)*
    | @?firebase/firestore:getDocs? | graphql-request:(request|GraphQLClient\(\)\.request)
    | @prisma/client:PrismaClient\(\)\.\w+\.(find\w+|count|aggregate|groupBy)
    | drizzle-orm/[\w/-]+:drizzle\(\)\.(select\(\)|query\.).*""",
    re.VERBOSE,
)
"""Calls that fetch data over a network."""
VUE_CLIENT = regex(r"this\.\$?(http|axios)\.\$?get")

_QUERY_HOOKS = {
    ("data",): regex(
        r"""(@tanstack/\w+-query|react-query|vue-query):(use|create)(Infinite)?Query
        | (swr|swrv|swr/immutable|swr/infinite): | @apollo/(client(/react)?|react-hooks):useQuery
        | @reduxjs/toolkit/query/react:createApi\(\).*\.use(?!Lazy)\w*Query
        | @trpc/(react-query|react|next):.*\.use(Infinite)?Query
        | @vueuse/core:useFetch | useLazy(Fetch|AsyncData)
        | (react-admin|ra-core):useGet(List|One|Many)""",
        re.VERBOSE,
    ),
    ("0", "data"): regex(r"urql:useQuery"),
    ("result",): regex(r"@vue/apollo-composable:useQuery"),
}
HOOK_NAME = regex(r"use[A-Z]\w*|create\w*Query")
AMBIENT_HOOK = regex(r"use(Get)?(Current|App)?(User|Auth|Session|Me|Config|Settings)(Query)?")
"""Without arguments, it reads what the whole application shares and has loaded before."""
SUSPENDING_HOOK = regex(r"useSuspense(Infinite)?Query")
STARTS_WITH_DATA = frozenset({"initialData", "fallbackData", "suspense", "default"})
MAY_NOT_WAIT = frozenset({"enabled", "skip", "pause", "placeholderData"})
FILLS_THE_CACHE = regex(
    r"\b(prefetch(Infinite)?Query|ensureQueryData|Hydrat(e|ionBoundary)|getDataFromTree"
    r"|createServerSideHelpers|HydrateClient|useIsFetching)\b|<SWRConfig[^>]*\bfallback|\bsuspense:\s*true"
)

EFFECTS = frozenset(
    {"useEffect", "useLayoutEffect", "useMount", "useEffectOnce", "onMounted", "onBeforeMount"}
    | {"watchEffect", "onMount", "$effect"}
)
MOUNT_METHODS = frozenset({"componentDidMount", "mounted", "beforeMount", "created"})


def data_path(hook: str) -> tuple[str, ...] | None:
    """Where a library's query hook puts its data in its result; None for anything else."""
    return next((path for path, known in _QUERY_HOOKS.items() if known.fullmatch(hook)), None)
