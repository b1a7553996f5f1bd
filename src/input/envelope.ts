export * from '../formats/envelope.js';
