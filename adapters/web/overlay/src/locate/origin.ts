/** Where an element is written. */
export type Origin = {
  component?: string;
  /** `file:line`, or the file alone. */
  source?: string;
  /** Where the component is used. For a library's element, this is the nearest line of the app's own. */
  usedAt?: string;
  /** With neither of those, the source of the nearest element around it that has one. */
  inside?: string;
};
