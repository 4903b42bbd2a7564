"""The words that invoices are made up from."""


def _listed(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(";")]


NAMES = _listed(
    """Alder; Brook; Copper; Dune; Ember; Fern; Granite; Harbour; Iris; Juniper; Kestrel; Linden; Maple;
    Nimbus; Orchard; Pike; Quarry; Rowan; Summit; Tern; Umber; Vale; Willow; Yarrow; Zenith; Atlas;
    Beacon; Cobalt; Delta; Falcon; Heron; Lumen; Meridian; Northway; Onyx; Redwood; Solstice; Tundra;
    Vertex; Westfield"""
)
LEGAL_FORMS = _listed("Ltd; GmbH; Inc.; S.r.l.; LLC; & Co.; B.V.; AB; plc; & Sons")
FIRST_NAMES = _listed(
    """Ada; Bruno; Chiara; Dmitri; Elena; Farid; Grace; Hugo; Ines; Jonas; Keiko; Luca; Maya; Noor; Oscar;
    Priya; Rafael; Sofia; Tomas; Wei"""
)
LAST_NAMES = _listed(
    """Abbott; Berger; Costa; Duval; Eriksen; Ferrari; Gupta; Hughes; Ito; Jansen; Kowalski; Larsen;
    Moreno; Novak; Okafor; Petrov; Quinn; Rossi; Silva; Weber"""
)
STREET_KINDS = _listed("Street; Road; Lane; Avenue; Way; Square; Park; Close")
TOWN_ENDS = _listed("ton; ford; bury; haven; bridge; mouth; stead; wick")
CURRENCIES = _listed("€; $; £; CHF; kr")
TITLES = _listed("INVOICE; Invoice; TAX INVOICE; Sales invoice; INVOICE; Proforma")
GOODS = {
    "Tools": _listed(
        """Steel brackets; Hex bolts M8; Cordless drill; Saw blade; Safety gloves; Torque wrench;
        Wall anchors; Sanding discs; Spirit level; Cable, 5 m"""
    ),
    "Freight": _listed(
        """Pallet delivery; Customs clearance; Fuel surcharge; Storage, 1 week; Express parcel;
        Pallet wrap; Cargo insurance; Waiting time; Tail lift"""
    ),
    "Office": _listed(
        """Copy paper A4; Toner, black; Address labels; Ring binders; Desk lamp; Envelopes C5;
        Whiteboard pens; Staples; Archive boxes"""
    ),
    "Foods": _listed(
        """Olive oil, 5 l; Wheat flour; Coffee beans; Tinned tomatoes; Sea salt; Basmati rice; Green tea;
        Dark chocolate; Sparkling water"""
    ),
    "Digital": _listed(
        """Web hosting; Support, 1 h; Software licence; Design review; Data migration; Training day;
        Domain renewal; Backup service; Site audit"""
    ),
    "Optics": _listed(
        """Lens, 50 mm; Polarising filter; Calibration; Ring light; Camera mount; Cleaning kit;
        Beam splitter; Repair, 1 h; Fibre cable"""
    ),
    "Textiles": _listed(
        """Cotton twill; Linen, natural; Sewing thread; Zip, 20 cm; Wool felt; Dyeing; Buttons, horn;
        Pattern cutting; Care labels"""
    ),
}
NOTES = _listed(
    """Thank you for your business.; Please quote the invoice number with your payment.;
    The goods were delivered to your main entrance.; Our office is closed in the first week of August.;
    Please note that our bank details have changed.; Call us if anything on this invoice is unclear.;
    The remaining items will follow in a second delivery.; We look forward to your next order."""
)
TERMS = _listed(
    """The goods remain our property until they are paid in full.;
    Interest is charged on late payments at the statutory rate.;
    Complaints must reach us in writing within ten days.;
    Returns are accepted only in their original packaging.;
    Our general terms of sale apply to all orders.; Bank charges are borne by the customer.;
    Prices include packaging unless stated otherwise."""
)
