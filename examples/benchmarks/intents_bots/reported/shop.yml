support:
  buy_item: ["I want to buy [running shoes](product)", "add a [blue jacket](product) to my basket", "I'll take two [T-shirts](product)", "can I order the [leather boots](product)"]
  return_item: [I want to send this back, how do I make a return, "it doesn't fit, can I return it"]
  track_parcel: [where is my parcel, has it shipped yet, when will it be delivered]
  check_stock: [is it in stock, do you have this available, when will you restock]
  report_damage: [it came broken, the item is torn, there is a stain on it]
  unsubscribe: [stop sending me emails, take me off your mailing list, unsubscribe me]
  greet: [hello, hey there, good afternoon]
  goodbye: [bye, that's all for today, see you soon]
grown:
  intent: buy_item
  frames: ["I want to buy {}", "add {} to my cart", "I'd like {}", "can I purchase {}", "sell me {}", "I'm ordering {}", "put {} in the basket", "let me get {}"]
  things: ["[shoes](product)", "a [jacket](product)", "the [boots](product)", "some [jeans](product)", "a [T-shirt](product)", "[running shoes](product)", "a [winter jacket](product)"]
plain:
  buy_item: [I'd like to purchase a scarf, one pair of sandals please, put the red dress in my cart]
  return_item: [can I get a return label, I'd like to give it back]
  track_parcel: [my package is late, tracking number please, is my delivery coming today]
  check_stock: [any left in medium, is that sold out]
  report_damage: [the box was crushed and the zip is bust, mine has a hole]
  unsubscribe: [no more newsletters, opt me out of marketing]
  greet: [hi, yo, morning]
  goodbye: [goodbye, catch you later]
verb:
  return_item: [I want to return the running shoes, can I send the blue jacket back, how do I return two T-shirts]
  track_parcel: [where are my leather boots, have the running shoes shipped yet, when will my jacket be delivered]
  check_stock: [are the leather boots in stock, when will you restock the blue jacket]
  report_damage: [the jacket is torn, my running shoes came broken, there is a stain on the T-shirts]
  unsubscribe: [stop sending me emails about shoes]
  buy_item: [I want to buy a stain remover]
negation:
  none: [I don't want to return it, don't unsubscribe me, please do not take me off the mailing list]
  none or return_item: [I don't want to buy the boots, don't add the jacket to my basket]
  track_parcel: ["I don't want to send it back, I just want to know when it comes", my parcel hasn't arrived]
  unsubscribe: [don't email me again]
  check_stock: [I don't see whether it is in stock]
  buy_item: ["no need to check the stock, I'll take the boots"]
typos:
  buy_item: [i wnat to buy shose, add a jakcet to my baskt]
  return_item: [how do i mkae a retrun, snd this bakc]
  track_parcel: [wher is my parcle, has it shiped yte]
  check_stock: [is it in stcok, is this availble]
  report_damage: [it cmae borken]
  unsubscribe: [unsubcribe me]
  greet: [helllo]
  goodbye: [byee]
gibberish:
  none: [jfkdls, uuuuuu, qazwsx, hgf hgf, bnmbnm, ",,,", yxcvb nm, e4r5t6]
other_topic:
  none: [what is the speed of light, I need a taxi, how do I fix a leaking tap, where is Timbuktu, set a timer for ten minutes, my visa application was refused, who directed Jaws, is yoga good for the back, transfer 30 dollars to Sam, giraffe, return the square of x in Python, what should I cook tonight]
