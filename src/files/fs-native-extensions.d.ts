// Version 1.6 ships types, but crashes Node 20 on import, so the package is held at 1.5.
declare module 'fs-native-extensions' {
  export function tryLock(descriptor: number, options?: { shared?: boolean }): boolean;
}
