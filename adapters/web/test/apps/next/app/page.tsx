import Image from "next/image";
import Link from "next/link";
import { Card } from "./Card";
import { Counter } from "./Counter";

export default async function Home() {
  return (
    <main id="app">
      <h1>Tea shop</h1>
      <Image src="/cup.svg" alt="A cup" width={40} height={40} priority />
      <Card title={await Promise.resolve("Cart")}>
        <Counter />
      </Card>
      <Link href="/about">About</Link>
      <br />
      <Link href="/boom">Orders</Link>
    </main>
  );
}
