// Stylesheets are imported only so that esbuild bundles them.
declare module "*.css";
