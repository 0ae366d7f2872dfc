// build.js imports these as text.
declare module "embedded:*" {
  const script: string;
  export default script;
}

declare module "*.html" {
  const text: string;
  export default text;
}
