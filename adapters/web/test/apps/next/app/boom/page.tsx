export const dynamic = "force-dynamic";

function readOrders(): string[] {
  throw new Error("the orders table is missing");
}

export default function Orders() {
  return <p>Orders: {readOrders().length}</p>;
}
