<?xml version="1.0"?>
<!DOCTYPE topics [
<!ELEMENT topic (query, question, narrative)>
]>
<topics>
<topic number="051">
<query>child survivors, Zürich</query>
<question>Who took them in?</question>
<narrative>Orphans count.</narrative>
</topic>
<topic number="52">
<query>R&amp;D in wartime</query>
<question>What was built?</question>
<narrative>Plans count.</narrative>
</topic>
</topics>
