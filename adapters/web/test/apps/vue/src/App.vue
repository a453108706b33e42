<script setup>
import Card from "./Card.vue";
</script>

<template>
  <main>
    <h1>Tea shop</h1>
    <Card title="Cart">
      <button>Pay</button>
    </Card>
  </main>
</template>
