support:
  add_service: ["add [roaming](service) to my plan", "I want [unlimited data](service)", "activate [voicemail](service)", "sign me up for [the sports pack](service)"]
  remove_service: [remove that extra, deactivate the add-on, I want to get rid of this option]
  report_problem: [I have no signal, my calls keep dropping, it stopped working]
  ask_cost: [how much is that, what does it cost per month, tell me the price]
  pay_bill: ["pay my [March](month) bill", I want to settle my invoice, charge my card for what I owe]
  dispute_charge: [you overcharged me, this amount is wrong, I never agreed to this fee]
  human: [speak to an adviser, I want a real person, connect me to support staff]
  thanks: [thanks, thank you so much, that helped]
grown:
  intent: add_service
  frames: ["add {}", "I want {}", "please activate {}", "can I get {} on my plan", "turn on {}", "sign me up for {}", "I'd like to have {}", "enable {} for my number"]
  things: ["[roaming](service)", "[voicemail](service)", "[unlimited data](service)", "[extra data](service)", "[the sports pack](service)", "[call forwarding](service)", "[EU roaming](service)"]
plain:
  add_service: [can I have international minutes, enable caller ID, I'd like the music bundle]
  remove_service: [take that off my plan, disable the extra]
  report_problem: [texts aren't going through, the network is really slow, I can't make calls]
  ask_cost: [what's the monthly rate, is it expensive]
  pay_bill: [I'd like to make a payment, let me clear my balance]
  dispute_charge: [I was billed twice, why was I charged for something I didn't use]
  human: [agent please, can I talk to someone]
  thanks: [cheers, "great, thank you", appreciate it]
verb:
  remove_service: [remove roaming from my plan, deactivate voicemail, I want to get rid of the sports pack, cancel unlimited data]
  report_problem: [voicemail stopped working, roaming keeps dropping]
  ask_cost: [how much is unlimited data, what does roaming cost, tell me the price of the sports pack]
  dispute_charge: [my March bill is wrong, you overcharged me for roaming]
  human: [I want a real person to explain my bill]
negation:
  none or remove_service: [don't add roaming, I don't want unlimited data]
  none or dispute_charge: [do not charge my card, I don't want to pay this bill]
  none: [don't remove the add-on, I don't need to speak to an adviser]
  ask_cost: ["don't activate it yet, how much is it", I don't know the price]
  report_problem: [I don't get any signal]
  dispute_charge: [I don't recognise this fee]
typos:
  add_service: [add roamng to my paln, actviate voicemial]
  remove_service: [remvoe that extar, deactivte the addon]
  report_problem: [i hvae no singal, my clals keep droping]
  ask_cost: [tel me the pirce]
  pay_bill: [pya my bil, setle my invocie]
  dispute_charge: [you overchraged me]
  human: [a rael persn]
  thanks: [thansk]
gibberish:
  none: [cvbcvb, oooooo, mjuyhn, sdf sdf, qpwoei, "///", trrrk, z9x8c7]
other_topic:
  none: [how long do I roast a chicken, who was Napoleon, I need a haircut, remove a wine stain from a rug, is it snowing in Denver, find me a hotel in Porto, what do pandas eat, my car makes a funny noise, add milk to the shopping list, volcano, explain photosynthesis, when is Easter]
