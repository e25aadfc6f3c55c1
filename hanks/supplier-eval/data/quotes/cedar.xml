<?xml version="1.0" encoding="UTF-8"?>
<offer vendor="Cedar Placeholder Machining" issue="1" currency="GBP">
  <line sku="C-7001" buyerRef="BRK-1O0" pence="328" workingDays="15" minimum="100"/>
  <line sku="C-7002" buyerRef="GSK-210" pence="52" workingDays="10" minimum="500"/>
  <line sku="C-7003" buyerRef="HSG-320" pence="3120" workingDays="25" minimum="25"/>
  <line sku="C-7004" buyerRef="SHF-430" pence="1420" workingDays="20" minimum="25"/>
  <line sku="C-7005" buyerRef="VLV-540" pence="570" workingDays="15" minimum="100"/>
</offer>
