/** Returns the component, the source and the place of use of each pick in a prompt. */
export const sitesOf = ({ picks }) => picks.map((pick) => [pick.component, pick.source, pick["component used at"]]);
