<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Garden Hour</title>
    <item>
      <title>Pruning &lt;b&gt;roses&lt;/b&gt;</title>
      <pubDate>Tue, 14 Mar 2023 12:00:00 GMT</pubDate>
      <enclosure url="https://example.org/roses.mp3" type="audio/mpeg" length="1200"/>
    </item>
    <item>
      <title>No episode this week</title>
      <pubDate>Tue, 21 Mar 2023 12:00:00 GMT</pubDate>
    </item>
  </channel>
</rss>
