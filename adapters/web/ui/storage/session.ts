// Small values that a tab keeps through a reload.

/** Returns the function's result, or undefined if it throws, as it does when storage is full or forbidden. */
export function tryStorage<Result>(useStorage: () => Result): Result | undefined {
  try {
    return useStorage();
  } catch {
    return undefined;
  }
}

export const recall = (key: string) => tryStorage(() => sessionStorage.getItem(key)) ?? undefined;
export const recallJSON = <Value>(key: string) =>
  tryStorage<Value>(() => JSON.parse(recall(key) ?? "null")) ?? undefined;
export const remember = (key: string, value: string) => tryStorage(() => sessionStorage.setItem(key, value));
