// Counts the statements that each JS ORM sends, to check what its model says of it.
// With the ORMs, pg and ws installed in DIR, and empty local servers:
//   NODE_PATH=DIR/node_modules node tests/benchmarks/count_queries.cjs POSTGRES_URL MONGODB_URL
const [postgres, mongodb] = process.argv.slice(2);
const pg = require("pg");
const IDS = [1, 2, 3, 4, 5, 6];
const N = IDS.length;
let sent = 0;
let wrong = 0;

const send = pg.Client.prototype.query;
pg.Client.prototype.query = function (query, ...rest) {
  sent += /^\s*(select|insert|update|delete)/i.test(query.text ?? query);
  return send.call(this, query, ...rest);
};
const pool = new pg.Pool({ connectionString: postgres });

function compare(what, expected, found) {
  wrong += expected !== found;
  console.log(expected === found ? "ok   " : "WRONG", String(found).padStart(2), what);
}

async function count(what, expected, work) {
  sent = 0;
  await work();
  await new Promise((done) => setTimeout(done, 50));
  compare(what, expected, sent);
}

async function indexes(what, expected, table, column) {
  const sql = "select 1 from pg_indexes where tablename = $1 and indexdef like $2";
  compare(what, expected, (await pool.query(sql, [table, `%(%${column}%)`])).rowCount);
}

const each = (work) => () => Promise.all(IDS.map(work));
const unsent = (build) => () => void IDS.map(build);
const rows = () => IDS.map(() => ({ name: "a" }));

async function typeorm() {
  const { DataSource, EntitySchema, In } = require("typeorm");
  const columns = { id: { type: Number, primary: true, generated: true }, name: { type: String } };
  const to = (type, more) => ({ type, target: "t_dock", joinColumn: true, ...more });
  const relations = { dock: to("many-to-one"), home: to("one-to-one"), port: to("many-to-one", { lazy: true }) };
  const entities = [{ name: "t_dock", columns }, { name: "t_boat", columns, relations }];
  const options = { type: "postgres", url: postgres, synchronize: true };
  const source = await new DataSource({ ...options, entities: entities.map((one) => new EntitySchema(one)) }).initialize();
  const boats = source.getRepository("t_boat");
  await count("TypeORM save() of a list", 1, () => boats.save(rows()));
  await count("TypeORM findOneBy() for each", N, each((id) => boats.findOneBy({ id })));
  await count("TypeORM findBy(In())", 1, () => boats.findBy({ id: In(IDS) }));
  await count("TypeORM find() with a relation", 1, () => boats.find({ relations: { dock: true } }));
  await count("TypeORM a plain relation is read", 1, async () => (await boats.find()).map((one) => one.dock));
  await count("TypeORM a lazy relation is read", 1 + N, async () => Promise.all((await boats.find()).map((one) => one.port)));
  await count("TypeORM create()", 0, each((id) => boats.create({ id })));
  await count("TypeORM an awaited builder", 0, each((id) => boats.createQueryBuilder().where({ id })));
  await indexes("TypeORM indexes on ManyToOne", 0, "t_boat", "dockId");
  await indexes("TypeORM indexes on OneToOne", 1, "t_boat", "homeId");
}

async function sequelize() {
  const { DataTypes, Sequelize } = require("sequelize");
  const db = new Sequelize(postgres, { logging: false });
  const [Dock, Boat] = ["dock", "boat"].map((name) => db.define(name, { name: DataTypes.STRING }));
  Dock.hasMany(Boat);
  await db.sync();
  await count("Sequelize bulkCreate()", 1, () => Dock.bulkCreate(rows()));
  await count("Sequelize findByPk() for each", N, each((id) => Dock.findByPk(id)));
  await count("Sequelize findAll() with an include", 1, () => Dock.findAll({ include: Boat }));
  const docks = await Dock.findAll({ include: Boat });
  await count("Sequelize getBoats(), though included", N, each((id) => docks[id - 1].getBoats()));
  await count("Sequelize build()", 0, each((id) => Boat.build({ id })));
  await indexes("Sequelize indexes on a foreign key", 0, "boats", "dockId");
}

async function drizzle() {
  const { eq, inArray } = require("drizzle-orm");
  const { pgTable, serial } = require("drizzle-orm/pg-core");
  const docks = pgTable("docks", { id: serial("id").primaryKey() });
  const db = require("drizzle-orm/node-postgres").drizzle(pool, { schema: { docks } });
  const one = (id) => db.select().from(docks).where(eq(docks.id, id));
  await count("Drizzle select() for each", N, each(one));
  await count("Drizzle select(), not awaited", 0, unsent(one));
  await count("Drizzle findFirst() for each", N, each((id) => db.query.docks.findFirst({ where: eq(docks.id, id) })));
  await count("Drizzle inArray()", 1, () => db.select().from(docks).where(inArray(docks.id, IDS)));
}

async function builders() {
  const knex = require("knex")({ client: "pg", connection: postgres });
  await knex("docks");
  await count("Knex for each", N, each((id) => knex("docks").where({ id })));
  await count("Knex, not awaited", 0, unsent((id) => knex("docks").where({ id })));
  await count("Knex whereIn()", 1, () => knex("docks").whereIn("id", IDS));
  const { Kysely, PostgresDialect } = require("kysely");
  const db = new Kysely({ dialect: new PostgresDialect({ pool }) });
  const one = (id) => db.selectFrom("docks").selectAll().where("id", "=", id);
  await count("Kysely execute() for each", N, each((id) => one(id).execute()));
  await count("Kysely, awaited without execute()", 0, each(one));
}

async function mongoose() {
  const { Schema, connect, connection, model } = require("mongoose");
  await connect(mongodb, { monitorCommands: true });
  const Dock = model("Dock", new Schema({ _id: Number }));
  const Boat = model("Boat", new Schema({ dock: { type: Number, ref: "Dock" } }));
  await Promise.all([Dock.init(), Boat.init()]);
  connection.getClient().on("commandStarted", () => sent++);
  await count("Mongoose insertMany()", 1, () => Dock.insertMany(IDS.map((_id) => ({ _id }))));
  await count("Mongoose create() of a list", N, () => Boat.create(IDS.map((dock) => ({ dock }))));
  await count("Mongoose findById() for each", N, each((id) => Dock.findById(id)));
  await count("Mongoose findById(), not awaited", 0, unsent((id) => Dock.findById(id)));
  await count("Mongoose find().populate()", 2, () => Boat.find().populate("dock"));
  const boats = await Boat.find();
  await count("Mongoose populate() for each", N, each((id) => boats[id - 1].populate("dock")));
  compare("Mongoose indexes beside _id, with a ref", 0, (await Boat.listIndexes()).length - 1);
}

async function supabase() {
  async function fetch() {
    sent++;
    return new Response("[]");
  }
  const options = { global: { fetch }, realtime: { transport: require("ws") } };
  const db = require("@supabase/supabase-js").createClient("http://localhost", "key", options);
  const one = (id) => db.from("docks").select().eq("id", id);
  await count("Supabase for each", N, each(one));
  await count("Supabase, not awaited", 0, unsent(one));
  await count("Supabase in(), with a relation", 1, () => db.from("docks").select("*, boats(*)").in("id", IDS));
}

(async () => {
  for (const check of [typeorm, sequelize, drizzle, builders, mongoose, supabase]) await check();
  process.exit(wrong ? 1 : 0);
})();
