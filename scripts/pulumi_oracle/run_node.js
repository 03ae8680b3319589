// Runs a program under the SDK's mock runtime, as a preview, and writes down what it registers.
const fs = require("fs");
const path = require("path");

const [entry, project, output] = process.argv.slice(2);
const load = (name) => require(require.resolve(name, { paths: [process.cwd()] }));
const pulumi = load("@pulumi/pulumi");
const { MockMonitor } = load("@pulumi/pulumi/runtime/mocks");
const made = [];
const lineages = new Map();

const register = MockMonitor.prototype.registerResource;
MockMonitor.prototype.registerResource = function (request, callback) {
  const types = [...(lineages.get(request.getParent()) ?? []), request.getType()];
  lineages.set(this.newUrn(request.getParent(), request.getType(), request.getName()), types);
  made.push({
    types,
    name: request.getName(),
    inputs: request.getObject()?.toJavaScript() ?? {},
    file: request.getSourceposition()?.getUri() ?? "",
  });
  return register.call(this, request, callback);
};

function fail(error) {
  console.error(String(error?.message ?? error).split("\n")[0]);
  process.exit(1);
}

async function main() {
  load("ts-node").register({
    transpileOnly: true,
    skipProject: true,
    compilerOptions: { target: "es2020", module: "commonjs" },
  });
  const mocks = { newResource: (args) => ({ id: "", state: args.inputs }), call: () => ({}) };
  await pulumi.runtime.setMocks(mocks, project, "dev", true);
  const exported = require(path.resolve(entry));
  await (typeof exported === "function" ? exported() : exported);
}

process.on("uncaughtException", fail).on("unhandledRejection", fail);
process.on("beforeExit", () => {
  fs.writeFileSync(output, JSON.stringify(made));
  process.exit(0);
});
main().catch(fail);
