// Usage: duckdb.cjs SQL [DATABASE]
// Calls the native layer under @duckdb/node-api, whose JavaScript wrapper would only add start-up time.
const duckdb = require(require.resolve('@duckdb/node-bindings', { paths: [require.resolve('@duckdb/node-api')] }));

async function run(sql, database) {
  const config = duckdb.create_config();
  duckdb.set_config(config, 'autoinstall_known_extensions', 'false');
  if (database) duckdb.set_config(config, 'access_mode', 'read_only');
  await duckdb.query(await duckdb.connect(await duckdb.open(database ?? ':memory:', config)), sql);
}

run(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
