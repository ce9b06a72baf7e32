"""What the page's forms do: each calls one operation of ``Project``, and shows what came of it."""
