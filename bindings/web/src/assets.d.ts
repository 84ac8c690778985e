// The bundler embeds these files, so that no application has to find or serve them.

declare module '*.wasm' {
  const base64: string;
  export default base64;
}

declare module '*.glsl' {
  const text: string;
  export default text;
}
