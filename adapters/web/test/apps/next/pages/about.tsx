import Head from "next/head";
import Link from "next/link";

export default function About() {
  return (
    <main id="app">
      <Head>
        <title>About</title>
      </Head>
      <h1>About us</h1>
      <p>Since May</p>
      <Link href="/">Home</Link>
      <style jsx>{`p { color: rgb(0, 100, 0); }`}</style>
    </main>
  );
}
