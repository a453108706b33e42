import { Button } from "./Button";

export default { title: "Button", component: Button };

export const Buy = { args: { label: "Buy tea" } };

export const Broken = {
  render() {
    throw new Error("the story has no cart");
  },
};
