// Usage: duckdb.cjs SQL
// Calls the native layer under @duckdb/node-api, whose JavaScript wrapper would only add start-up time.
const duckdb = require(require.resolve('@duckdb/node-bindings', { paths: [require.resolve('@duckdb/node-api')] }));

async function run(sql) {
  const config = duckdb.create_config();
  duckdb.set_config(config, 'autoinstall_known_extensions', 'false');
  await duckdb.query(await duckdb.connect(await duckdb.open(':memory:', config)), sql);
}

run(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
