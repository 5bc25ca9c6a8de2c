// usage: node perfetto_engine.js FOLDER
// Runs Perfetto's trace processor, as built for its web page, with its RPC stream on standard input and output.
// FOLDER has engine_bundle.js and trace_processor.wasm. The bundle expects a web worker, so it gets parts of one.
"use strict";

const fs = require("fs");
const path = require("path");
const vm = require("vm");

const folder = process.argv[2];

/** How the bundle loads its WebAssembly. */
class FileRequest {
    constructor() {
        this.response = new Uint8Array();
    }

    /**
     * @param {string} _method
     * @param {string} url
     */
    open(_method, url) {
        this.response = fs.readFileSync(path.join(folder, path.basename(url)));
    }

    send() {}
}

/**
 * @typedef {object} Port
 * @property {(reply: Uint8Array) => void} postMessage
 * @property {(request: {data: Uint8Array}) => void} [onmessage] Set by the bundle.
 */

/** @type {{location: {href: string}, onmessage?: (message: {data: Port}) => void}} */
const worker = { location: { href: "engine_bundle.js" } };
const bundle = fs.readFileSync(path.join(folder, "engine_bundle.js"), "utf8");
const surroundings = {
    self: worker,
    importScripts: () => {},
    XMLHttpRequest: FileRequest,
    console: new console.Console(process.stderr),
};
vm.compileFunction(bundle, Object.keys(surroundings))(...Object.values(surroundings));

/** @type {Port} */
const port = { postMessage: (reply) => process.stdout.write(reply) };
if (!worker.onmessage) {
    throw new Error("this is not the bundle of Perfetto's engine");
}
worker.onmessage({ data: port });
process.stdin.on("data", (data) => port.onmessage && port.onmessage({ data }));
