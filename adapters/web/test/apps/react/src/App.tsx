import { useState } from "react";
import { Card } from "./Card";

type Tea = { name: string; price: number };

const teas: Tea[] = [{ name: "Sencha", price: 8 }, { name: "Oolong", price: 11 }];

function Status({ paid }: { paid: boolean }) {
  if (paid) return <p>Paid</p>;
  return <p>Not paid</p>;
}

export function App() {
  const [paid, setPaid] = useState(false);
  return (
    <main>
      <h1>Tea shop</h1>
      <Card title="Cart">
        <ul>
          {teas.map((tea) => (
            <li key={tea.name}>{tea.name} €{tea.price}</li>
          ))}
        </ul>
        <button onClick={() => setPaid(true)}>Pay</button>
        <button>Save for later</button>
      </Card>
      <Status paid={paid} />
      <p data-source-loc="cms/footer.md:7:1">Stamped</p>
      <div dangerouslySetInnerHTML={{ __html: "<em>Raw</em>" }} />
    </main>
  );
}
