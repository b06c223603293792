<?xml version="1.0"?>
<!-- A cascade of one tree, which asks for a light 16x16 window. -->
<opencv_storage><cascade>
  <stageType>BOOST</stageType><featureType>ICF</featureType>
  <width>16</width><height>16</height><shrinkage>4</shrinkage>
  <octaves><_>
    <scale>0</scale>
    <trees><_>
      <treeThreshold>0.</treeThreshold>
      <internalNodes>1 2 0 4000. 0 -1 0 4000. -2 -3 0 4000.</internalNodes>
      <leafValues>-1. -1. -1. 2.</leafValues>
    </_></trees>
    <features><_><channel>7</channel><rect>0 0 4 4</rect></_></features>
  </_></octaves>
</cascade></opencv_storage>
