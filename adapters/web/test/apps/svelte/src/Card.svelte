<script>
  const { title, children } = $props();
</script>

<section>
  <h2>{title}</h2>
  {@render children()}
</section>
