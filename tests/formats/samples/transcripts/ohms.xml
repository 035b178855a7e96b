<?xml version="1.0" encoding="UTF-8"?>
<ROOT xmlns="https://www.weareavp.com/nunncenter/ohms"><record id="1">
<title>Leaving home</title><interviewee>Ann Keller</interviewee><interviewer>Ben Roth</interviewer>
<index><point><time>0</time><title>Flight</title><synopsis>The family leaves.</synopsis><keywords>emigration; war</keywords></point></index>
<vtt_transcript>WEBVTT

NOTE checked twice

a1/0-0
00:00:01.000 --&gt; 00:00:03.000
&lt;v Ann&gt;We left Zürich in 1939.&lt;/v&gt;

a1/1-0
00:00:04.000 --&gt; 00:00:05.000
&lt;v Ben&gt;Where to?&lt;/v&gt;
</vtt_transcript>
</record></ROOT>
