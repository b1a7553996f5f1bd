/** Tells the caller to renew its views of the memory. */
export declare function memoryGrew(): void;

/** Throws in the caller. */
export declare function memoryExhausted(): void;
