supplier: {many: false, required: true}
invoice_number: {many: false, required: true}
due_date: {type: date, many: false, required: true}
total: {type: money, many: false, required: true}
product: {record: items}
quantity: {record: items, type: number}
unit_price: {record: items, type: money}
