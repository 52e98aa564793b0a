"""DrawingML, which Word, Excel and PowerPoint share: shapes' text, tables, charts and SmartArt."""
