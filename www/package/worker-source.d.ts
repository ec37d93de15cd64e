/** The bundled text of `www/worker`. */
declare module "lendwatt-worker-source" {
  const source: string;
  export default source;
}
