"""What is known of npm packages, since Lobbi cannot look at installed ones."""

import re
from collections.abc import Iterator

from lobbi_hooks.analysis.distributions import table_in
from lobbi_hooks.core.regex import regex

_DRIVERS = """pg pg-native pg-hstore pg-query-stream postgres mysql mysql2 mariadb sqlite3 sqlite
    better-sqlite3 tedious mssql oracledb mongodb @libsql/client"""
_EMOTION = "@emotion/react @emotion/styled @emotion/cache"
_PEERS = table_in(f"""
    knex sequelize sequelize-typescript typeorm drizzle-orm kysely objection bookshelf db-migrate
    @adonisjs/lucid @strapi/strapi redbean-node @nestjs/typeorm @nestjs/sequelize: {_DRIVERS};
    objection bookshelf: knex; connect-pg-simple @prisma/adapter-pg: pg;
    connect-mongo @auth/mongodb-adapter: mongodb; connect-redis: redis ioredis express-session;
    prisma: @prisma/client @prisma/client-runtime-utils; @prisma/client: prisma;
    next: react react-dom sharp styled-jsx critters @opentelemetry/api;
    next-auth @auth/core @nestjs-modules/mailer: nodemailer;
    @next/mdx: @mdx-js/loader @mdx-js/react;
    react: react-dom react-is; react-dom react-native: react;
    react-scripts gatsby @remix-run/react @react-router/dev @astrojs/react expo @docusaurus/core:
    react react-dom; @remix-run/react @react-router/dev: isbot @react-router/node @remix-run/node;
    react-router-dom: react-router history; gatsby astro @nuxt/image payload: sharp;
    @docusaurus/core: @mdx-js/react clsx prism-react-renderer; nuxt: vue vue-router;
    @strapi/strapi sanity: react react-dom react-router-dom styled-components;
    @sveltejs/kit: svelte; @angular/core: rxjs zone.js; @nestjs/core @nestjs/common: rxjs
    class-validator class-transformer; @nestjs/swagger: swagger-ui-express @fastify/static;
    @nestjs/graphql @nestjs/apollo: @apollo/server apollo-server-express graphql;
    @nestjs/jwt: jsonwebtoken; @nestjs/platform-socket.io: socket.io; nestjs-pino: pino-http;
    class-validator: class-transformer; @apollo/client @apollo/server apollo-server urql
    apollo-server-express graphql-request type-graphql @urql/core: graphql; @apollo/client: rxjs;
    @mui/material @mui/system @chakra-ui/react @mantine/core react-admin: {_EMOTION};
    @chakra-ui/react @nextui-org/react @heroui/react: framer-motion;
    @emotion/styled: @emotion/react;
    @mui/icons-material @mui/lab: @mui/material; @mantine/core: @mantine/hooks;
    @mui/x-date-pickers @mantine/dates antd: dayjs date-fns luxon moment; @mantine/charts: recharts;
    bootstrap: @popperjs/core popper.js jquery; reactstrap: bootstrap; @tiptap/core @tiptap/react
    @tiptap/vue-3: @tiptap/pm; @react-three/fiber @react-three/drei: three; swr: react;
    @hookform/resolvers: react-hook-form; @reduxjs/toolkit: redux react-redux; wagmi: viem;
    @stripe/react-stripe-js: @stripe/stripe-js; ngx-markdown: marked; primereact primevue primeng:
    primeicons; pino fastify nestjs-pino: pino-pretty; jsdom pdfjs-dist: canvas;
    @fortawesome/react-fontawesome @fortawesome/vue-fontawesome: @fortawesome/fontawesome-svg-core;
    @testing-library/react @testing-library/user-event: @testing-library/dom;
    @monaco-editor/react: monaco-editor; ws socket.io discord.js: bufferutil utf-8-validate;
    node-fetch: encoding; mongodb mongoose: snappy kerberos saslprep aws4; ai openai: zod
""")
_COMMANDS = table_in("""
    npm-run-all npm-run-all2: run-s run-p npm-run-all; @angular/cli: ng; @nestjs/cli: nest;
    pm2: pm2-runtime pm2-dev; @playwright/test: playwright; firebase-tools: firebase;
    @dotenvx/dotenvx: dotenvx; serverless: sls; aws-cdk: cdk; @remix-run/serve: remix-serve;
    @react-router/serve: react-router-serve; @changesets/cli: changeset; cross-env: cross-env-shell;
    ts-node: ts-node-esm; ts-node-dev: tsnd; foreman: nf; @graphql-codegen/cli: graphql-codegen;
    @11ty/eleventy: eleventy; uglify-js: uglifyjs; clean-css-cli: cleancss; react-email: email;
    @google-cloud/functions-framework: functions-framework; start-server-and-test: start-test
""")
BY_SUFFIX = table_in("""
    jsx tsx: react preact solid-js; vue: vue; svelte: svelte; astro: astro; ejs: ejs; pug: pug;
    jade: jade; hbs handlebars: hbs handlebars; njk: nunjucks; twig: twig; liquid: liquidjs;
    prisma: prisma @prisma/client
""")
"""The packages that files with these endings need, without importing them."""

_WITHOUT_IMPORT = regex(
    r"""@types/.+ | .+-types | tslib | core-js | regenerator-runtime | reflect-metadata
    | @(babel|swc|eslint|typescript-eslint|tsconfig|biomejs|vitejs|storybook|commitlint|rollup
        |esbuild|img|angular|angular-devkit|capacitor|docusaurus|strapi|tailwindcss|nx|expo)/.+
    | (@[\w.-]+/)?(eslint|babel|stylelint|prettier|postcss|webpack|karma|grunt|jest|hexo|cordova
        |gatsby|expo|react-native|metro|tsconfig|browserslist)(-.+)? | @react-native[\w-]*/.+
    | .+-loader | .+-(linux|darwin|win32|linuxmusl)-.+ | @nestjs/platform-.+
    | @vue/(cli|compiler)-.+ | @iconify(-json/.+|/json)
    | @mikro-orm/.+ | typescript | sass(-embedded)? | node-sass | less | stylus | tailwindcss | vite
    | vitest | terser | husky | lint-staged | caniuse-lite | npm | yarn | pnpm | node | node-gyp
    | node-addon-api | nan | server-only | client-only | (require|import)-in-the-middle""",
    re.VERBOSE,
)
# A package of these names holds what the others of its scope are built on.
_BASES = regex(r"@[\w.-]+/(core|common|base|api|runtime|system|client|types)")
_VARIANTS = regex(r"@types/.+|lodash.*|.+-(es|esm)|eslint.*")


def works_without_import(name: str) -> bool:
    """Types, build tools and their plugins, and what a platform links by itself."""
    return _WITHOUT_IMPORT.fullmatch(name) is not None


def peers_of(name: str) -> tuple[str, ...]:
    return _PEERS.get(name, ())


def commands_of(name: str) -> Iterator[str]:
    yield from _COMMANDS.get(name, ())
    if name.endswith(("-cli", "/cli")):
        yield name[:-4].removeprefix("@")


def may_build_on(plugin: str, host: str) -> bool:
    """Going by their names, as `react-chartjs-2` does on `chart.js`."""
    if _VARIANTS.fullmatch(plugin) or plugin == host:
        return False
    if _BASES.fullmatch(host):
        return plugin.partition("/")[0] == host.partition("/")[0]
    words = f"-{re.sub(r'[@/_]', '-', plugin).replace('.', '')}-"
    return f"-{host.replace('.', '')}-" in words
