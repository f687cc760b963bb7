#!/bin/bash
# Print each album with its number of photos, then the number of albums.

count=0
for album in albums/*/; do
  echo "$(basename "$album"): $(wc -l < "$album/captions.txt")"
  ((count++))
done
echo "$count albums"
