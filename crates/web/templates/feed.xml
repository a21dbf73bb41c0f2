<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:uuid:{{ id }}</id>
  <title type="text">{{ title }}</title>
  <updated>{{ self::format_time(*updated) }}</updated>
  <author><name>tagcube</name></author>
  <generator>tagcube</generator>
  {%- for tag in tags %}
  <category term="{{ tag }}"/>
  {%- endfor %}
  {%- if let Some(own) = own %}
  <link rel="self" type="application/atom+xml" href="{{ own }}"/>
  {%- endif %}
  <link rel="alternate" type="text/html" href="{{ page }}"/>
  {%- for entry in entries %}
  <entry>
    <id>urn:uuid:{{ entry.id }}</id>
    <title type="text">{{ entry.title }}</title>
    <updated>{{ self::format_time(entry.updated.unwrap_or(*updated)) }}</updated>
    <summary type="text">{{ entry.why }}</summary>
    {%- if let Some(href) = entry.href %}
    <link rel="alternate" href="{{ href }}"/>
    {%- endif %}
    {%- if let Some(discussion) = entry.discussion %}
    <link rel="replies" type="text/html" href="{{ discussion }}"/>
    {%- endif %}
    {#- Few readers show a `replies` link, so the content has it too. #}
    {%- if let Some(story) = entry.story %}
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">
      <p>{% if entry.href.is_none() %}{{ entry.link }}: {% endif %}{{ entry.why }}</p>
      <p>{% if let Some(discussion) = entry.discussion %}<a href="{{ discussion }}">{{ story }}</a>{% else %}{{ story }}{% endif %}</p>
    </div></content>
    {%- else if entry.href.is_none() %}
    <content type="text">{{ entry.link }}: {{ entry.why }}</content>
    {%- endif %}
    {%- for tag in entry.tags %}
    <category term="{{ tag }}"/>
    {%- endfor %}
  </entry>
  {%- endfor %}
</feed>

