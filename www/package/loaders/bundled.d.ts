/** Modules that `www/bundle.sh` supplies. */

/** The bundled text of `www/worker`. */
declare module "lendwatt-worker-source" {
  const source: string;
  export default source;
}

/** In base64. */
declare module "lendwatt-wasm-xz" {
  const wasm: string;
  export default wasm;
}

/** `inline.ts` or `external.ts`. The function checks the options, and the one that it returns loads. */
declare module "lendwatt-loader" {
  export const loaderFor: typeof import("./inline").loaderFor;
}
