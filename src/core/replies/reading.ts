/** A reply's meaning, or what is wrong with it in words that the model is shown when it is asked again. */
export type Reading<T> = { value: T } | { fault: string };
