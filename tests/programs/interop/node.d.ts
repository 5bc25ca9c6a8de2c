// What our scripts use of Node.js, for the type checker. Not every package of Node.js has its declarations.
declare module "fs" {
    function readFileSync(path: string): Uint8Array;
    function readFileSync(path: string, encoding: "utf8"): string;
}
declare module "path" {
    function join(...parts: string[]): string;
    function basename(path: string): string;
}
declare module "vm" {
    function compileFunction(code: string, parameters: string[]): (...values: unknown[]) => unknown;
}

interface Output {
    write(data: Uint8Array): boolean;
}
declare const process: {
    argv: string[];
    stdin: { on(event: "data", listener: (data: Uint8Array) => void): void };
    stdout: Output;
    stderr: Output;
};
declare const console: { Console: new (output: Output) => object };
