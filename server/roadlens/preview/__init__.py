"""The top-down picture: a scene in world metres for each format, and the page and SVG that draw it."""
