<script lang="ts">
  import Card from "./Card.svelte";

  const title: string = "Cart";
</script>

<main>
  <h1>Tea shop</h1>
  <Card {title}>
    <button>Pay</button>
  </Card>
</main>
