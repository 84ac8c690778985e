import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default typescript.config(
  { ignores: ['src/native.ts', 'test/consumer.ts'] },
  js.configs.recommended,
  { rules: { 'max-len': ['error', { code: 132 }], eqeqeq: 'error' } },
  {
    files: ['**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: true } },
    rules: { '@typescript-eslint/explicit-module-boundary-types': 'error' },
  },
  // The tests hold code for Node and for the page side by side.
  { files: ['test/**'], rules: { 'no-undef': 'off' } },
);
