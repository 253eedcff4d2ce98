/** A parsed reply, or a description of its problem, which the model is shown when it is asked again. */
export type Reading<T> = { value: T } | { fault: string };
