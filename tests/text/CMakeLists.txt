add_unit_test(text_numbers points gdal_delayed)
add_unit_test(text_shortest points gdal_delayed)
add_unit_test(text_attributes points gdal_delayed)
