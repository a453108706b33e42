// The build imports a style sheet, and the rules of masking, as text.
declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.txt" {
  const text: string;
  export default text;
}
